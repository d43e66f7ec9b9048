import type { PlanNode } from '../../../machines/plan/context.js';
import { nodeStatus } from '../../../machines/plan/schedule.js';
import type { TaskStatus } from '../../../machines/schemas.js';
import { stateName } from '../../../machines/states.js';
import type { Snapshot } from '../../../machines/step.js';
import type { Member } from '../../../machines/train/context.js';
import type { Context } from '../../operations/context.js';
import { jobSummary } from '../../operations/jobs.js';
import { storedPlan } from '../../operations/plans.js';
import { load, orDamaged } from '../../operations/records.js';
import type { JobSummary } from '../../operations/views/job.js';
import type { Damaged } from '../../operations/views/parts.js';
import { readDocument } from '../../store/documents.js';
import { documentPath } from '../../store/paths.js';
import { Refusal } from '../../system/errors.js';
import { stampOf } from '../../system/files.js';
import { spansOf, type Span } from './timeline.js';

/** Enough for the largest plan. */
const MOST_REMEMBERED = 10_000;

interface TaskProgress {
  state: string | null;
  attempts: number;
  spans: Span[];
}

export interface PlanRow extends TaskProgress {
  name: string;
  task_id: string | null;
  status: TaskStatus;
}

/** A task's name in this plan, or else the id of another task or plan on the same train. */
type MemberName = string;

export interface TrainView {
  target: string;
  state: string;
  batch: MemberName[];
  waiting: MemberName[];
}

export interface PlanBoard {
  job: JobSummary;
  tasks: PlanRow[];
  train: TrainView | null;
  damaged: Damaged;
}

const NOT_RUN: TaskProgress = { state: null, attempts: 0, spans: [] };

export function planThatRan(context: Context, name: string): Snapshot<'plan'> {
  const plan = storedPlan(context, name);
  if (plan?.context.version) return plan;
  const hint = 'Start it with `signalbox run --plan`, and this page will follow it.';
  throw new Refusal('plan_not_found', `No plan named ${JSON.stringify(name.slice(0, 80))} has run.`, hint);
}

function trainView({ repository }: Context, target: string, nodes: PlanNode[]): TrainView {
  const train = readDocument(repository.stateDir, 'train', target)?.snapshot;
  const names = new Map(nodes.map(({ name, task }) => [task?.taskId, name]));
  const named = (members: Member[]): MemberName[] => members.map(({ id }) => names.get(id) ?? id);
  const { batch = [], suspects = [], waiting = [] } = train?.context ?? {};
  const state = train ? stateName(train.value) : 'idle';
  return { target, state, batch: named(batch), waiting: named([...suspects.flat(), ...waiting]) };
}

/** Gives a reader of plans that reads a task's record again only when it has changed. */
export function planBoards(context: Context): (name: string) => PlanBoard {
  const known = new Map<string, { stamp: string; progress: TaskProgress }>();

  function progressOf(id: string): TaskProgress {
    const stamp = stampOf(documentPath(context.repository.stateDir, 'task', id));
    const before = known.get(id);
    if (before?.stamp === stamp) return before.progress;
    const { snapshot, history } = load(context, 'task', id);
    const progress = {
      state: stateName(snapshot.value),
      attempts: snapshot.context.ledger.attempts,
      spans: spansOf(history),
    };
    if (known.size >= MOST_REMEMBERED) known.clear();
    known.set(id, { stamp, progress });
    return progress;
  }

  return (planName) => {
    const { value, context: plan } = planThatRan(context, planName);
    const damaged: Damaged = [];
    const tasks = plan.nodes.map((node): PlanRow => {
      const id = node.task?.taskId ?? null;
      const [progress = NOT_RUN] = id ? orDamaged(damaged, id, () => progressOf(id)) : [];
      return { name: node.name, task_id: id, status: nodeStatus(node), ...progress };
    });
    const target = plan.version?.[value === 'landing' ? 'base' : 'target'] ?? '';
    const [train = null] = orDamaged(damaged, target, () => trainView(context, target, plan.nodes));
    return { job: jobSummary(context, load(context, 'job', plan.jobs.at(-1) ?? '')), tasks, train, damaged };
  };
}
