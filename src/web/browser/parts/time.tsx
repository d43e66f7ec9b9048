import type { JSX } from 'preact';
import { useNow } from '../use-live.js';

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours >= 48) return `${Math.floor(hours / 24)}d`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

export const clock = (at: string | number): string => new Date(at).toLocaleTimeString();

/** It counts up until there is an end. */
export function Elapsed({ from, to }: { from: string | null; to: string | null }): JSX.Element {
  const now = useNow(to === null);
  return <span class="number">{from ? duration((to ? Date.parse(to) : now) - Date.parse(from)) : 'unknown'}</span>;
}

export function Ago({ at }: { at: string }): JSX.Element {
  const ms = useNow() - Date.parse(at);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ms < 60_000 ? 'just now' : `${duration(ms).split(' ')[0]} ago`}
    </time>
  );
}
