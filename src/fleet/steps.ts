import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { haltReasonOf } from '../../machines/halt-reasons.js';
import { keptRefs } from '../git/branches.js';
import { attemptFolder } from '../store/paths.js';
import { build } from '../system/build.js';
import { digest } from '../system/digest.js';
import { FaultError } from '../system/errors.js';
import type { Assignment } from '../work/executor.js';
import type { Resources } from '../work/resources.js';
import { cancelStep, followStep } from './follow.js';
import { effectKey, entryPath, readEntry, saveEntry, type SentStep } from './sent-steps.js';
import type { FleetLink } from './link.js';
import { stepReportSchema, type Order } from './messages.js';
import { relayTo } from './relay.js';
import { workRefs } from './remote.js';
import { queueOf } from './ticket.js';

type Outcome = NonNullable<SentStep['report']>;

export const assignmentDigest = ({ start, work }: Assignment): string => digest([start, work?.commit]);

export const whereKept = ({ remote }: FleetLink, { taskId }: Assignment): string =>
  `Whatever that worker hands in is kept on ${remote.name} under ${workRefs(taskId)}/.`;

async function newEntry(
  resources: Resources,
  { fleet, remote }: FleetLink,
  name: string,
  order: Order,
): Promise<SentStep> {
  const { machine, step } = effectKey(resources);
  // Random, because other repositories on the same server have machines and steps of the same names.
  const key = randomBytes(8).toString('hex');
  const about =
    order.kind === 'code' ? (order.assignment.work?.commit ?? order.assignment.start) : order.request.commit;
  return {
    ...{ at: Date.now(), fleet, home: resources.setup.home, root: resources.setup.root, sent: false },
    workflowId: `${machine.slice(0, 120)}/${step}/${name}/${key}`,
    ticket: {
      key,
      version: build().version,
      order: await remote.pack(join(resources.dir, key), order, about),
      queue: queueOf(fleet.task_queue, order.kind),
      urgent: resources.priority === Infinity,
      workerTimeoutMs: fleet.worker_timeout,
    },
    given: order.kind === 'code' ? assignmentDigest(order.assignment) : undefined,
  };
}

/** Saves what a worker reported: its log lines, notes, usage and output, and a local ref for its work. */
export async function saveReport(
  resources: Resources,
  { remote }: FleetLink,
  { path, entry }: { path: string; entry: SentStep },
  message: unknown,
  assignment: Assignment | null,
  relay?: ReturnType<typeof relayTo>,
): Promise<Outcome> {
  const { progress, logs, usage, notes, ...report } = stepReportSchema.parse(message);
  relay?.(progress);
  for (const note of notes) resources.note(note);
  if (assignment && logs) {
    const folder = attemptFolder(resources.repository.stateDir, assignment.taskId, assignment.attempt);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [stream, text] of Object.entries(logs))
      writeFileSync(join(folder, `${stream}.log`), resources.redactor()(text));
  }
  const commit = report.captured?.work?.commit;
  if (assignment && commit) {
    await resources.git.run(['update-ref', `${keptRefs(assignment.taskId)}/${commit}`, commit]);
    await remote.largeFiles('fetch', commit);
    entry.taken = `${workRefs(assignment.taskId)}/${commit}`;
  }
  saveEntry(path, { ...entry, report });
  for (const each of usage) resources.spend(each);
  return report;
}

/** Has a worker carry out an order. After a restart, it re-attaches to the step that was already sent. */
export async function runStep(
  resources: Resources,
  link: FleetLink,
  name: string,
  order: Order,
  onSilence?: (ms: number) => void,
): Promise<Outcome> {
  const path = entryPath(resources, name);
  const entry = readEntry(path) ?? (await newEntry(resources, link, name, order));
  const { key } = entry.ticket;
  if (!entry.sent) {
    saveEntry(path, entry);
    await link.remote.sendOrder(key, entry.ticket.order);
    saveEntry(path, Object.assign(entry, { sent: true }));
  }

  const assignment = order.kind === 'code' ? order.assignment : null;
  const relay = relayTo(resources, key, assignment && whereKept(link, assignment));
  const commit = await followStep(link, entry, {
    signal: resources.signal,
    onWait: (line) => resources.log([line]),
    onProgress: (progress) => (relay(progress), onSilence?.(progress.silentMs)),
  }).catch(async (error: unknown) => {
    if (resources.signal.aborted) await cancelStep(link, entry);
    throw error;
  });
  const report = await saveReport(
    resources,
    link,
    { path, entry },
    await link.remote.readReport(key, commit),
    assignment,
    relay,
  );
  if (!report.fault) return report;
  const { reason, hint, internal } = report.fault;
  throw new FaultError(
    haltReasonOf(reason),
    resources.redactor()(hint),
    internal ? 'internal_error' : 'environment_error',
  );
}
