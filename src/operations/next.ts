import type { Move } from '../../machines/moves.js';
import { planMoves } from '../../machines/plan/next.js';
import type { Records } from '../../machines/step.js';
import { taskMoves } from '../../machines/task/next.js';
import { readDocument } from '../store/documents.js';
import type { Refusal } from '../system/errors.js';
import type { Context } from './context.js';
import { orDamaged } from './records.js';
import type { RefusalView } from './views/parts.js';

/** Reads stored records for the rules in machines/. A damaged record reads as missing here; the lists report it. */
export function recordsOf({ repository }: Context): Records {
  return {
    read: (kind, id) => orDamaged([], id, () => readDocument(repository.stateDir, kind, id))[0]?.snapshot ?? null,
    now: Date.now(),
  };
}

function movesInstead(records: Records, about: Refusal['about']): Move[] {
  const task = about?.task && records.read('task', about.task);
  if (task) return taskMoves(task, records.now);
  const plan = about?.plan && records.read('plan', about.plan);
  return plan ? planMoves(plan, records) : [];
}

/** A refusal as it is shown, with the moves that are accepted instead. */
export function refusalView(context: Context | null, { code, message, hint, about }: Refusal): RefusalView {
  return { error: { code, message, hint }, next: context ? movesInstead(recordsOf(context), about) : [] };
}
