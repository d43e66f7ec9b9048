import type { Untimed } from '../messages.js';
import { commandLine, type Why } from '../moves.js';
import { isResting, type Snapshot } from '../step.js';
import type { Destination, PlanContext, PlanEvent, PlanVersion } from './context.js';
import { hasTask } from './rules.js';
import { deliversTo, firstUnsigned, hasIntegrationBranch, whyNotRunnable } from './targets.js';

export function noBranchToLand(name: string): Why {
  const hint = `Run it with \`${commandLine('run', '--plan', name)}\`.`;
  return {
    code: 'nothing_to_land',
    message: `The plan ${name} has no integration branch.`,
    hint,
    about: { plan: name },
  };
}

function planRunning({ name, jobs }: PlanContext): Why {
  const hint = `Wait for it with \`signalbox job wait ${jobs.at(-1)}\`, or cancel it, then run this again.`;
  return { code: 'plan_running', message: `The plan ${name} is already running.`, hint, about: { plan: name } };
}

function whyNotCarriedOn(plan: PlanContext, taskId: string, destination: Destination): Why {
  const { name, version } = plan;
  const about = { plan: name };
  if (!hasTask(plan, taskId)) {
    const hint = `Put it back and run the plan, or archive it with \`${commandLine('task', 'abandon', taskId)}\`.`;
    return { code: 'move_not_accepted', message: `The plan ${name} no longer has ${taskId}.`, hint, about };
  }
  if (deliversTo(plan, destination))
    return {
      code: 'plan_busy',
      message: `The plan ${name} is starting or stopping.`,
      hint: 'Try again in a moment.',
      about,
    };
  const message = `The plan ${name} builds on ${version?.target}, and this retry would deliver elsewhere.`;
  const hint = 'Keep its base and delivery, or first run the plan again with the new ones.';
  return { code: 'target_changed', message, hint, about };
}

function whyNotLanded(plan: PlanContext, others: string[]): Why {
  if (!hasIntegrationBranch(plan)) return noBranchToLand(plan.name);
  const task = firstUnsigned(plan, others);
  if (!task) return planRunning(plan);
  return {
    code: 'awaiting_authorization',
    message: `${task} is unchecked or has a manual criterion, so a person must sign it before it reaches ${plan.version?.base}.`,
    hint: `Run \`signalbox authorize ${task}\`; \`signalbox authorize\` lists all that wait.`,
    about: { task },
  };
}

/** Says why the plan machine does not accept an event. */
export function whyPlanRefuses(snapshot: Snapshot<'plan'>, event: Untimed<PlanEvent>): Why {
  const plan = snapshot.context;
  if (event.type === 'carry_on') return whyNotCarriedOn(plan, event.taskId, event.destination);
  if (event.type === 'land') return whyNotLanded(plan, event.unsigned);
  return (event.type === 'run' && isResting('plan', snapshot) && whyNotRunnable(plan, event)) || planRunning(plan);
}

/**
 * The job that is already doing what a run asks for. The same plan may be asked for twice, and a queue may find that
 * a retry or a decision has carried its plan on since the queue stopped.
 */
export function jobUnderWay(snapshot: Snapshot<'plan'>, wanted: PlanVersion, reset: boolean): string | undefined {
  const { version, jobs } = snapshot.context;
  const isSame = wanted.queue ? version?.queue === wanted.queue : !reset && version?.blob === wanted.blob;
  return isSame && !isResting('plan', snapshot) ? jobs.at(-1) : undefined;
}
