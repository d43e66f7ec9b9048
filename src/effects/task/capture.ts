import { changedFiles } from '../../git/commits.js';
import type { Effect, EffectRun } from '../runtime.js';
import { addToAttempt, assignmentOf } from './shared/attempts.js';
import { saveWork } from './shared/saved-work.js';
import { toolsOf } from './shared/tools.js';

const MOST_FILES_NAMED = 200;
const HOOK_CUT_SHORT = 'The task was cancelled before the pre-commit hook had passed this work. Check it over.';

export async function captureWork(run: EffectRun<'task'>, runHook: boolean): ReturnType<Effect<'task'>> {
  const { context, id } = run;
  const { task, resources, executor } = await toolsOf(run);
  const captured = context.work.start ? await executor.capture(resources, assignmentOf(context, task), runHook) : null;
  const work = captured ? await saveWork(resources, context, captured.commit) : context.work.saved;
  // The worktree is released only after the commit is on record. Otherwise a crash in between could lose the work.
  const worktree = resources.pool.ownedBy(id);
  run.afterwards.push(() => resources.pool.release(id));
  // A worker that is late or was revoked may be writing still, so its worktree stays until `prune`.
  const cutOff = context.ledger.executions.some(
    (each) => each.worktree === worktree?.path && each.ended !== 'handed_in',
  );
  if (worktree?.purpose === 'outside' && !cutOff)
    run.afterwards.push(() => void resources.pool.remove(worktree).catch(console.error));
  if (captured && runHook) addToAttempt(run, { work });
  const files = work && context.attempt.receipt ? await changedFiles(resources.git, work.start, work.commit) : [];
  // A retry judges finished work without capturing it again, so cancel and retry would
  // otherwise skip the pre-commit hook.
  const cutShort = !runHook && work && task.setup.preCommitHook && context.attempt.ending?.kind === 'finished';
  return {
    type: 'captured',
    work,
    hookRejection: captured
      ? (captured.hookRejection ?? (cutShort ? HOOK_CUT_SHORT : null))
      : context.work.hookRejection,
    changedFiles: files.slice(0, MOST_FILES_NAMED),
  };
}

export const capture: Effect<'task'> = (run) => captureWork(run, run.context.attempt.ending?.kind === 'finished');
