import { isWithin } from '../../charts/graph.js';
import type { Transition } from '../../store/documents.js';

const PHASES = {
  preparing: ['startingOver', 'preparing', 'preflight', 'judgingSpec', 'outside.readying'],
  coding: ['coding', 'outside.claimed', 'capturing'],
  judging: ['judging', 'diagnosing', 'learning'],
  landing: ['delivering'],
  waiting: ['waiting', 'awaitingSlot', 'outside.offered'],
};

export type TimelinePhase = keyof typeof PHASES;

export interface Span {
  phase: TimelinePhase;
  from: number;
  /** Null while it lasts. */
  to: number | null;
}

const phaseOf = (state: string): TimelinePhase | undefined =>
  (Object.keys(PHASES) as TimelinePhase[]).find((phase) => PHASES[phase].some((group) => isWithin(state, group)));

/** The times in which a task was at work. */
export function spansOf(history: Transition[]): Span[] {
  const spans: Span[] = [];
  history.forEach(({ state, at }, index) => {
    const phase = phaseOf(state);
    const to = history[index + 1]?.at ?? null;
    const last = spans.at(-1);
    if (last && last.phase === phase && last.to === at) last.to = to;
    else if (phase) spans.push({ phase, from: at, to });
  });
  return spans;
}
