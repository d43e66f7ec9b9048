import { acceptedMoves } from '../../machines/task/moves.js';
import { whyTaskRefuses } from '../../machines/task/refusals.js';
import { loadUserConfig } from '../config/user.js';
import { readBlob } from '../store/blobs.js';
import { callerOf } from '../submission/caller.js';
import { bindingOf } from '../submission/fingerprints.js';
import { signDecision } from '../submission/signing/decisions.js';
import { request } from '../supervisor/process/socket-client.js';
import { refusalFor } from '../system/errors.js';
import { signalboxHome } from '../system/home.js';
import type { Context } from './context.js';
import { find, load } from './records.js';
import { allRedacted, redacted } from './redacted.js';
import { inCheckoutOf } from './rerun.js';
import { diffOf, taskSummary } from './tasks.js';
import type { ReviewView } from './views/task.js';

/** What a person must see before deciding. A task with nothing to decide is refused. */
export async function reviewTask(context: Context, id: string): Promise<ReviewView> {
  const document = find(context, 'task', id);
  const task = document.snapshot.context;
  if (!acceptedMoves(document.snapshot, Date.now()).includes('authorize'))
    throw refusalFor(whyTaskRefuses(document.snapshot, 'authorize', Date.now()));
  const { spec, guidance } = readBlob(context.repository.stateDir, 'task', task.version.blob);
  return {
    ...taskSummary(context, document),
    spec: redacted(context, [spec, ...guidance].join('\n\n')),
    diff_stat: await diffOf(context, { work: task.work.saved }, '--stat'),
    proposals: allRedacted(context, task.memory.proposals),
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
  const { setup } = readBlob(repository.stateDir, 'task', load(context, 'task', task_id).snapshot.context.version.blob);
  const caller = callerOf(inCheckoutOf(context, setup).repository, setup, sender);
  return (await request(repository, 'authorize', { caller, decision: signed })).jobId;
}
