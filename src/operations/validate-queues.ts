import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Why } from '../../machines/moves.js';
import { staysBlocked } from '../../machines/plan/rules.js';
import { targetOf, whyNotRunnable } from '../../machines/plan/targets.js';
import type { QueueEntry } from '../../machines/queue/context.js';
import { isRunning } from '../../machines/queue/rules.js';
import { isResting, type Snapshot } from '../../machines/step.js';
import type { Protocol } from '../config/protocol.js';
import { footprintOf, neededTooEarly, sharedPaths, type Footprint } from '../plans/footprint.js';
import { readPlan } from '../plans/locate.js';
import { error, type ParsedPlan } from '../plans/plan.js';
import type { Setup, SetupOptions } from '../store/blobs.js';
import { freezeSetup } from '../submission/freeze.js';
import { outlineOf } from '../submission/versions.js';
import { Refusal } from '../system/errors.js';
import type { Context } from './context.js';
import { storedPlan, validationOf } from './plans.js';
import { holderOf, storedQueue, storedQueues } from './queues.js';
import { redacted } from './redacted.js';
import { optionsOf } from './submit.js';
import type { Damaged } from './views/parts.js';
import type { CheckedQueue, QueueValidationView } from './views/queue.js';

type Read = ParsedPlan & { name: string; entry: QueueEntry; footprint: Footprint };
type ReadQueue = { queue: Snapshot<'queue'>; plans: Read[] };

const MOST_TASKS_NAMED = 10;

function read(entry: QueueEntry, protocol?: Protocol): Read {
  const gone = error(1, 'The file is gone.', 'Restore it, or remove the plan from its queue.');
  const parsed = existsSync(entry.path)
    ? readPlan(entry.path, protocol)
    : { plan: { title: '', intro: '', tasks: [] }, problems: [gone] };
  return { ...parsed, name: entry.plan, entry, footprint: footprintOf(parsed.plan, protocol?.modules) };
}

const worded = ({ message, hint }: Why): string => `${message} ${hint}`;

/** Why a run of the queue would get no further than its front plan. */
function obstacle(context: Context, queue: Snapshot<'queue'>, front: Read, setup: Setup | Refusal): string | null {
  if (isRunning(front.entry)) return null;
  if (setup instanceof Refusal) return worded(setup);
  if (front.problems.some(({ severity }) => severity === 'error')) return 'The plan has errors.';
  const stored = storedPlan(context, front.name);
  if (!stored) return null;
  const { name, run } = queue.context;
  if (!isResting('plan', stored))
    return stored.context.version?.queue === name ? null : `The job ${stored.context.jobs.at(-1)} is running it.`;
  const target = targetOf(setup.base, setup.protocol.delivery, `signalbox/queue/${name}`, run);
  const outline = outlineOf(front);
  const refusal = whyNotRunnable(stored.context, { version: { base: setup.base, target }, outline, reset: false });
  if (refusal) return worded(refusal);
  const blocked = staysBlocked(stored.context, outline).slice(0, MOST_TASKS_NAMED);
  return blocked.length > 0
    ? `Still blocked: ${blocked.join(', ')}. See \`signalbox plan status ${front.name}\`.`
    : null;
}

function check(context: Context, { queue, plans }: ReadQueue, setup: Setup | Refusal): CheckedQueue {
  const [front] = plans;
  const reason = front ? obstacle(context, queue, front, setup) : null;
  return {
    queue_name: queue.context.name,
    held_by: holderOf(queue),
    front: front
      ? { plan_name: front.name, can_run: reason === null, reason: reason && redacted(context, reason) }
      : null,
    plans: plans.map((plan) => validationOf(context, { name: plan.name, path: plan.entry.path }, plan)),
    order_problems: neededTooEarly(plans)
      .filter(({ path }) => !existsSync(join(context.repository.root, path)))
      .map(({ plan, path, by }) => ({ plan_name: plan, path, created_by: by })),
  };
}

function overlapsOf(all: ReadQueue[]): QueueValidationView['overlaps'] {
  const placed = all.flatMap(({ queue, plans }) => plans.map((plan) => ({ ...plan, queue: queue.context.name })));
  return placed.flatMap((one, at) =>
    placed
      .slice(at + 1)
      .filter((other) => other.queue !== one.queue)
      .flatMap((other) =>
        sharedPaths(one.footprint, other.footprint).map((path) => ({
          path,
          queues: [one.queue, other.queue],
          plans: [one.name, other.name],
        })),
      ),
  );
}

/** Checks one queue or all, and changes nothing. */
export async function validateQueues(
  context: Context,
  { queue: only, ...options }: SetupOptions & { queue?: string } = {},
): Promise<QueueValidationView> {
  if (only !== undefined) storedQueue(context, only);
  const setup = await freezeSetup(context.repository, context.sender.env, optionsOf(options)).catch(
    (cause: unknown) => {
      if (cause instanceof Refusal) return cause;
      throw cause;
    },
  );
  const protocol = setup instanceof Refusal ? undefined : setup.protocol;
  const damaged: Damaged = [];
  const all = storedQueues(context, damaged).map((queue) => ({
    queue,
    plans: queue.context.entries.map((entry) => read(entry, protocol)),
  }));
  const queues = all
    .filter(({ queue }) => only === undefined || queue.context.name === only)
    .map((each) => check(context, each, setup));
  const sound = ({ front, plans }: CheckedQueue): boolean =>
    front?.can_run !== false && plans.every(({ valid }) => valid);
  return {
    valid: queues.every(sound) && (only !== undefined || damaged.length === 0),
    queues,
    overlaps: overlapsOf(all).filter((overlap) => only === undefined || overlap.queues.includes(only)),
    damaged,
  };
}
