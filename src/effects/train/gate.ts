import { NO_VERDICT } from '../../../machines/halts.js';
import type { Member } from '../../../machines/train/context.js';
import { objections } from '../../../machines/verdict.js';
import { validatorFields } from '../../config/fields.js';
import type { FrozenTask } from '../../store/blobs.js';
import { FaultError } from '../../system/errors.js';
import { clip } from '../../system/text.js';
import { specOf } from '../../work/agent/prompt.js';
import { blockingCommands, runGates } from '../../work/judge/gates.js';
import { automatedHints } from '../../work/judge/hints.js';
import { executorFor } from '../resources.js';
import type { Effect, EffectRun } from '../runtime.js';
import { trainResources } from './shared.js';

const MOST_FAILURES_SHOWN = 3;

/** The frozen tasks whose work a member brings. */
function tasksOf({ runtime }: EffectRun<'train'>, { kind, blob }: Member): FrozenTask[] {
  return kind === 'task' ? [runtime.engine.store.blob('task', blob)] : [];
}

const distinct = <T>(items: T[], key: (item: T) => unknown): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(key(item)), item])).values(),
];

export const gate: Effect<'train'> = async (run) => {
  const { batch, candidate, target } = run.context;
  if (!candidate) throw new Error('The train has no candidate.');
  const resources = trainResources(run);
  const tasks = batch.flatMap((member) => tasksOf(run, member));
  const protocols = batch.map(({ kind, blob }) => run.runtime.engine.store.blob(kind, blob).setup.protocol);
  const { commit, tree, tip: start } = candidate;
  const spec = tasks.map(specOf).join('\n\n');
  const { gates, validators } = await runGates(resources, await executorFor(resources), {
    name: 'train',
    // Only commands run here, so nothing is paid.
    subject: { phase: 'post', spec, commit, tree, start, beforePaying: () => undefined },
    criteria: distinct(
      tasks.map(({ criteria }) => criteria),
      automatedHints,
    ),
    test: resources.setup.protocol.test,
    validators: distinct(protocols.flatMap(blockingCommands), validatorFields),
  });

  const failed = objections([...gates, ...validators]);
  if (failed.length === 0) return { type: 'passed' };
  const detail = failed
    .slice(0, MOST_FAILURES_SHOWN)
    .map(({ validator_id, justification }) => `[${validator_id}]\n${clip(justification, 4000)}`)
    .join('\n');
  if (failed.every(({ severity }) => severity === 'error'))
    throw new FaultError('no_verdict', `${NO_VERDICT}\n${detail}`, 'validator_error');
  resources.log([`${batch.length === 1 ? 'the work fails' : `a batch of ${batch.length} fails`} on top of ${target}`]);
  return { type: 'refused', bounce: { outcome: 'gate_failed', detail, files: [] } };
};
