import { acceptedMoves, whyRefused } from '../../machines/task/moves.js';
import { loadUserConfig } from '../config/user.js';
import { readBlob } from '../store/documents.js';
import type { FrozenTask } from '../store/frozen.js';
import { callerOf } from '../submission/freeze.js';
import { signDecision } from '../submission/signing/decisions.js';
import { bindingOf } from '../submission/versions.js';
import { request } from '../supervisor/process/socket-client.js';
import { Refusal } from '../system/errors.js';
import { signalboxHome } from '../system/home.js';
import type { Context } from './context.js';
import { find, load } from './records.js';
import { allRedacted, redacted } from './redacted.js';
import { inCheckoutOf } from './rerun.js';
import { diffOf, listTasks, taskSummary } from './tasks.js';
import type { ReviewView, TaskListView } from './views/task.js';

const MOST_LISTED = 100;

/** The escalations, and the newest delivered work that nobody has reviewed. */
export function listDecisions(context: Context): Omit<TaskListView, 'next_cursor'> {
  const lists = [
    ['halted.escalate'],
    ['done.kept', 'done.pushed', 'done.pull_request', 'done.already_satisfied', 'done.no_changes'],
  ].map((states) => listTasks(context, { states, limit: MOST_LISTED }));
  return {
    tasks: lists.flatMap(({ tasks }) => tasks).filter(({ next }) => next.some(({ action }) => action === 'authorize')),
    damaged: lists.flatMap(({ damaged }) => damaged),
  };
}

/** What a person must see before deciding. A task with nothing to decide is refused. */
export async function reviewTask(context: Context, id: string): Promise<ReviewView> {
  const document = find(context, 'task', id);
  const task = document.snapshot.context;
  if (!acceptedMoves(document.snapshot, Date.now()).includes('authorize')) {
    const { code, message, hint } = whyRefused(document.snapshot, 'authorize', Date.now());
    throw new Refusal(code, message, hint, { task: task.id });
  }
  const { spec, guidance } = readBlob<FrozenTask>(context.repository.stateDir, task.version.blob);
  return {
    ...taskSummary(context, document),
    spec: redacted(context, [spec, ...guidance].join('\n\n')),
    diff_stat: await diffOf(context, task, '--stat'),
    proposals: allRedacted(context, task.proposals),
    binding: bindingOf(task),
  };
}

/** Signs a person's decision on what they reviewed. Gives the job that it resumed, if any. */
export async function decide(
  context: Context,
  { task_id, binding }: ReviewView,
  decision: 'proceed' | 'halt',
): Promise<string | null> {
  const { repository, sender } = context;
  const home = signalboxHome(sender.env);
  const decided_at = new Date().toISOString();
  const signed = await signDecision({ task_id, decision, binding, decided_at }, home, loadUserConfig(home));
  const { setup } = readBlob<FrozenTask>(
    repository.stateDir,
    load(context, 'task', task_id).snapshot.context.version.blob,
  );
  const caller = callerOf(inCheckoutOf(context, setup).repository, setup, sender);
  return (await request(repository, 'authorize', { caller, decision: signed })).jobId;
}
