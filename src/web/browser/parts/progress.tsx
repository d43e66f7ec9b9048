import type { JSX } from 'preact';
import { Icon, spoken, toneOf } from './status.js';

const ORDER = ['completed', 'unmerged', 'blocked', 'errored', 'failed', 'cancelled', 'in_progress', 'running'];
const place = (status: string): number => (ORDER.includes(status) ? ORDER.indexOf(status) : ORDER.length);

export const inOrder = (counts: Record<string, number>): [string, number][] =>
  Object.entries(counts).sort(([a], [b]) => place(a) - place(b));

/** How many have each status, as a bar and in words. */
export function Progress({ counts }: { counts: Record<string, number> }): JSX.Element {
  const shares = inOrder(counts);
  return (
    <div class="progress">
      <div class="shares" aria-hidden="true">
        {shares.map(([status, count]) => (
          <span key={status} class={toneOf(status)} style={{ flexGrow: count }} />
        ))}
      </div>
      <ul class="facts soft">
        {shares.map(([status, count]) => (
          <li key={status} class="with-icon">
            <Icon tone={toneOf(status)} />
            {count} {spoken(status)}
          </li>
        ))}
      </ul>
    </div>
  );
}
