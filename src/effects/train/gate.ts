import { NO_VERDICT } from '../../../machines/halts.js';
import { commandLine } from '../../../machines/moves.js';
import type { Member } from '../../../machines/train/context.js';
import { objections } from '../../../machines/verdict.js';
import { validatorFields } from '../../config/fields.js';
import { locateWork } from '../../git/task-commits.js';
import type { FrozenTask } from '../../store/blobs.js';
import { FaultError } from '../../system/errors.js';
import { clip } from '../../system/text.js';
import { specOf } from '../../work/agent/prompt.js';
import { blockingCommands, runGates } from '../../work/judge/gates.js';
import { findTask, finishedTasks, workOf, type Finished } from '../plan/contents.js';
import { executorFor } from '../resources.js';
import type { Effect, EffectRun } from '../runtime.js';
import { withoutRepeats } from './repeats.js';
import { trainResources } from './shared.js';

const MOST_FAILURES_SHOWN = 3;

/** The finished tasks that a `land` brings: the plan's own, and those of the other plans on its branch. */
function tasksLanded({ runtime: { engine }, context }: EffectRun<'train'>, { id, replay }: Member): Finished[] {
  if (replay !== 'land') return [];
  const placement = context.candidate?.placements.find((each) => each.id === id);
  const replayed = Object.keys((placement && 'replayed' in placement && placement.replayed) || {});
  const plans = new Set([id, ...replayed.flatMap((task) => findTask(engine, task)?.identity.plan?.name ?? [])]);
  return [...plans].flatMap((plan) => finishedTasks(engine, engine.context('plan', plan)));
}

const distinct = <T>(items: T[], key: (item: T) => unknown): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(key(item)), item])).values(),
];

export const gate: Effect<'train'> = async (run) => {
  const { batch, candidate, target } = run.context;
  if (!candidate) throw new Error('The train has no candidate.');
  const resources = trainResources(run);
  const { store } = run.runtime.engine;
  const planned = batch.flatMap((member) => tasksLanded(run, member));
  const found = await locateWork(resources.git, workOf(planned), candidate);
  const missing = planned.flatMap(({ name, work }) => (work && !found.has(work.id) ? name : []));
  if (missing.length > 0) {
    const detail = `The work of ${missing.slice(0, 20).join(', ')} is no longer on the plan's branch. Run the plan again.`;
    return { type: 'refused', bounce: { outcome: 'gate_failed', detail, files: [] } };
  }
  const tasks: FrozenTask[] = [
    ...batch.flatMap(({ kind, blob }) => (kind === 'task' ? store.blob('task', blob) : [])),
    ...planned.map(({ name, task, criteria }) => ({
      ...store.blob('task', task.version.blob),
      criteria: criteria.map((criterion) => ({ ...criterion, id: `${name}/${criterion.id}` })),
    })),
  ];
  const protocols = batch.map(({ kind, blob }) => store.blob(kind, blob).setup.protocol);
  const { commit, tree, tip: start } = candidate;
  const spec = tasks.map(specOf).join('\n\n');
  const { gates, validators } = await runGates(resources, await executorFor(resources), {
    name: 'train',
    // Only commands run here, so nothing is paid.
    subject: { phase: 'post', spec, commit, tree, start, beforePaying: () => undefined },
    criteria: withoutRepeats(tasks.map(({ criteria }) => criteria)),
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
  const ids = new Set(failed.map(({ validator_id }) => validator_id));
  const owner = planned.find(({ name, criteria }) => criteria.some(({ id }) => ids.has(`criterion:${name}/${id}`)));
  const plan = owner?.task.identity.plan?.name;
  const remedy = plan
    ? `\nIf the criterion need not last, mark it [once] and use \`${commandLine('run', '--plan', plan)}\` first.`
    : '';
  return { type: 'refused', bounce: { outcome: 'gate_failed', detail: detail + remedy, files: [] } };
};
