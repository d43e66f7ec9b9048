import type { JSX } from 'preact';
import { duration } from '../../../operations/amounts.js';
import { useNow } from '../use-live.js';

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
] as const;

export const clock = (at: string | number): string => new Date(at).toLocaleTimeString();

/** The time between two moments. While `to` is null, it counts up. */
export function Elapsed({ from, to }: { from: string | null; to: string | null }): JSX.Element {
  const now = useNow(to === null);
  const ms = from === null ? null : Math.max(0, (to ? Date.parse(to) : now) - Date.parse(from));
  return <span class="number">{duration(ms)}</span>;
}

export function Ago({ at }: { at: string }): JSX.Element {
  const ms = useNow() - Date.parse(at);
  const unit = UNITS.find(([, length]) => ms >= length);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {unit ? `${Math.floor(ms / unit[1])}${unit[0]} ago` : 'just now'}
    </time>
  );
}
