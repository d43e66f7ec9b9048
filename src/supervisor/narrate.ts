import { currentJob } from '../../machines/task/context.js';
import { tellStep } from '../../machines/task/story.js';
import { lineage } from '../effects/resources.js';
import type { Document } from '../store/documents.js';
import { jobLogPath } from '../store/paths.js';
import { messageOf } from '../system/errors.js';
import { appendLog } from '../system/log-file.js';
import type { Runtime } from './runtime.js';

const DETAIL_LINES = 8;

/** Tells a task's latest steps to the log of its job, and under its name to those of its plan and queue. */
export function narrate(
  runtime: Runtime,
  { snapshot: { context: task }, history }: Document<'task'>,
  steps: number,
): void {
  const { landing, bounce } = task.delivery;
  const lines = history.slice(-steps).flatMap((step) => {
    const told = tellStep(step);
    const commit = step.event === 'landed' && landing && !landing.empty ? ` as ${landing.commit.slice(0, 10)}` : '';
    const detail = step.event === 'bounced' ? (bounce?.detail.trim().split('\n').slice(-DETAIL_LINES) ?? []) : [];
    return [
      ...(told ? [told + commit] : []),
      ...detail.map((line) => `  ${line}`),
      ...(['coding', 'outside.claimed'].includes(step.state) ? [`attempt ${task.ledger.attempts}`] : []),
    ];
  });
  if (lines.length === 0) return;
  try {
    const named = lines.map((line) => `[${task.identity.plan?.task}] ${line}`);
    for (const { id } of lineage(runtime, currentJob(task)))
      appendLog(jobLogPath(runtime.stateDir, id), id === currentJob(task) ? lines : named);
  } catch (error) {
    // The step is saved, and a log that cannot be written must not hold it up.
    console.error(`signalbox: ${messageOf(error)}`);
  }
}
