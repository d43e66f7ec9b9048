import type { Span } from './timeline.js';

export interface WorkingClock {
  /** The working time that had passed by the moment `at`, which must lie within a span. */
  worked: (at: number) => number;
  total: number;
}

/** A clock that stands still while nothing is at work, so that a plan resumed next week still fits one timeline. */
export function workingClock(spans: Span[], now: number): WorkingClock {
  const stretches: { from: number; before: number }[] = [];
  let [end, total] = [-Infinity, 0];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    if (from > end) stretches.push({ from, before: total });
    const until = Math.max(end, from, to ?? now);
    total += until - Math.max(end, from);
    end = until;
  }
  const worked = (at: number): number => {
    const stretch = stretches.findLast(({ from }) => from <= at);
    return stretch ? stretch.before + at - stretch.from : 0;
  };
  return { worked, total };
}
