import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { keptRefs } from '../git/branches.js';
import { attemptFolder } from '../store/paths.js';
import { build } from '../system/build.js';
import { digest } from '../system/digest.js';
import { FaultError } from '../system/errors.js';
import type { Scope } from '../work/scope.js';
import type { Assignment } from '../work/workshop.js';
import { cancel, follow } from './follow.js';
import { effectKey, entryPath, readEntry, saveEntry, type Entry } from './ledger.js';
import type { Link } from './link.js';
import { reportSchema, type Order } from './messages.js';
import { relayTo } from './relay.js';
import { workRefs } from './remote.js';
import { queueOf } from './ticket.js';

type Outcome = NonNullable<Entry['report']>;

export const givenTo = ({ start, work }: Assignment): string => digest([start, work?.commit]);

export const keptAt = ({ remote }: Link, { taskId }: Assignment): string =>
  `Whatever that worker hands in is kept on ${remote.name} under ${workRefs(taskId)}/.`;

async function newEntry(scope: Scope, { fleet, remote }: Link, name: string, order: Order): Promise<Entry> {
  const { machine, step } = effectKey(scope);
  // Other repositories on the server have machines and steps of the same names.
  const key = randomBytes(8).toString('hex');
  const about =
    order.kind === 'code' ? (order.assignment.work?.commit ?? order.assignment.start) : order.request.commit;
  return {
    ...{ at: Date.now(), fleet, home: scope.setup.home, root: scope.setup.root, sent: false },
    workflowId: `${machine.slice(0, 120)}/${step}/${name}/${key}`,
    ticket: {
      key,
      version: build().version,
      order: await remote.pack(join(scope.dir, key), order, about),
      queue: queueOf(fleet.task_queue, order.kind),
      urgent: scope.priority === Infinity,
      workerTimeoutMs: fleet.worker_timeout,
    },
    given: order.kind === 'code' ? givenTo(order.assignment) : undefined,
  };
}

/** Takes in a report: its lines, usage and logs, and a local ref for its work. */
export async function absorb(
  scope: Scope,
  { remote }: Link,
  { path, entry }: { path: string; entry: Entry },
  message: unknown,
  assignment: Assignment | null,
  relay?: ReturnType<typeof relayTo>,
): Promise<Outcome> {
  const { progress, logs, usage, notes, ...report } = reportSchema.parse(message);
  relay?.(progress);
  for (const note of notes) scope.note(note);
  if (assignment && logs) {
    const folder = attemptFolder(scope.repository.stateDir, assignment.taskId, assignment.attempt);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [stream, text] of Object.entries(logs))
      writeFileSync(join(folder, `${stream}.log`), scope.redactor()(text));
  }
  const commit = report.captured?.work?.commit;
  if (assignment && commit) {
    await scope.git.run(['update-ref', `${keptRefs(assignment.taskId)}/${commit}`, commit]);
    await remote.largeFiles('fetch', commit);
    entry.taken = `${workRefs(assignment.taskId)}/${commit}`;
  }
  saveEntry(path, { ...entry, report });
  for (const each of usage) scope.spend(each);
  return report;
}

/** Has a worker carry out an order, or re-attaches to the one that does. */
export async function runStep(
  scope: Scope,
  link: Link,
  name: string,
  order: Order,
  onSilence?: (ms: number) => void,
): Promise<Outcome> {
  const path = entryPath(scope, name);
  const entry = readEntry(path) ?? (await newEntry(scope, link, name, order));
  const { key } = entry.ticket;
  if (!entry.sent) {
    saveEntry(path, entry);
    await link.remote.sendOrder(key, entry.ticket.order);
    saveEntry(path, Object.assign(entry, { sent: true }));
  }

  const assignment = order.kind === 'code' ? order.assignment : null;
  const relay = relayTo(scope, key, assignment && keptAt(link, assignment));
  const commit = await follow(link, entry, {
    signal: scope.signal,
    onWait: (line) => scope.log([line]),
    onProgress: (progress) => (relay(progress), onSilence?.(progress.silentMs)),
  }).catch(async (error: unknown) => {
    if (scope.signal.aborted) await cancel(link, entry);
    throw error;
  });
  const report = await absorb(
    scope,
    link,
    { path, entry },
    await link.remote.readReport(key, commit),
    assignment,
    relay,
  );
  if (!report.fault) return report;
  const { reason, hint, internal } = report.fault;
  throw new FaultError(reason, scope.redactor()(hint), internal ? 'internal_error' : 'environment_error');
}
