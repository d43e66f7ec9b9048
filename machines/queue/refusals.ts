import type { Untimed } from '../messages.js';
import { commandLine, type Why } from '../moves.js';
import type { Snapshot } from '../step.js';
import type { QueueEvent } from './context.js';
import { entryOf, isRunning } from './rules.js';

export function noSuchQueue(name: string): Why {
  const hint = `Make it with \`${commandLine('queue', 'create', name)}\`; \`signalbox queue\` lists the queues.`;
  return { code: 'queue_not_found', message: `There is no queue ${name}.`, hint };
}

/** Says why the queue machine does not accept an event. */
export function whyQueueRefuses({ context: queue }: Snapshot<'queue'>, event: Untimed<QueueEvent>): Why {
  const { name, jobs } = queue;
  if (!('plan' in event)) {
    const hint = `Follow it with \`signalbox job wait ${jobs.at(-1)}\`. Plans that you add now will run in it.`;
    return { code: 'queue_running', message: `The queue ${name} is held by the job ${jobs.at(-1)}.`, hint };
  }
  const { plan } = event;
  const entry = entryOf(queue, plan);
  if (entry && isRunning(entry)) {
    const message = `The plan ${plan} is running, so it cannot be moved or removed.`;
    return { code: 'plan_running', message, hint: 'Wait for it, or cancel its job.', about: { plan } };
  }
  const message = `That place is not beside another plan of the queue ${name}.`;
  return { code: 'bad_place', message, hint: '`signalbox queue` shows what is queued.' };
}
