import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FleetSettings } from '../config/protocol.js';
import { isAncestor, revision } from '../git/commits.js';
import { FaultError, messageOf } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { commitOf } from '../work/capture.js';
import { CODER } from '../work/code.js';
import { once, type Scope } from '../work/scope.js';
import type { Assignment, Captured, Workshop } from '../work/workshop.js';
import { recall } from './follow.js';
import { lastCoder, type Entry } from './ledger.js';
import { linkTo, type Link } from './link.js';
import { absorb, givenTo, keptAt, runStep } from './steps.js';

/** A report lacks its result only when someone else cancelled the workflow. */
function required<T>(part: T | undefined): T {
  if (part === undefined) throw new FaultError('fleet_step_ended', 'The step was cancelled in Temporal. Retry.');
  return part;
}

/** The prompt says all that a coder needs of these. */
function withoutTexts(scope: Scope, assignment: Assignment): Assignment {
  const title = scope.redactor()(assignment.task.title);
  return { ...assignment, task: { ...assignment.task, title, spec: '', guidance: [], criteria: [] } };
}

/** What a coder that was stopped half-way has handed in. */
async function salvage(
  scope: Scope,
  link: Link,
  step: { path: string; entry: Entry },
  assignment: Assignment,
): Promise<Entry['report']> {
  if (!step.entry.sent) return undefined;
  const later = keptAt(link, assignment);
  if (!(await recall(link, step.entry))) scope.note(`A coder's worker could not be reached. ${later}`);
  const message = await link.remote.lastReport(step.entry.ticket.key).catch((error: unknown) => {
    scope.note(`${messageOf(error)}\n${later}`);
    return null;
  });
  return message ? absorb(scope, link, step, message, assignment) : undefined;
}

/** The commit is made again here, where the user's identity and signing key are. */
async function adopt(
  scope: Scope,
  assignment: Assignment,
  work: { start: string; commit: string },
): Promise<Captured['commit']> {
  const { git, setup } = scope;
  const target = `refs/heads/${assignment.task.plan?.target ?? setup.base}`;
  // A coder may have taken in newer commits. Those that only its own clone has on the target count as its work.
  const isKnown = work.start === assignment.start || (await isAncestor(git, work.start, target));
  const [start, { tree }] = await Promise.all([
    revision(git, isKnown ? work.start : assignment.start),
    revision(git, work.commit),
  ]);
  return commitOf(scope, assignment, start, tree);
}

/** Workers on other machines. `env` is the submitter's whole environment, with its logins to Temporal and the remote. */
export function fleetWorkshop(fleet: FleetSettings, env: Env): Workshop {
  const link = ({ repository, setup }: Scope, settings = fleet): Link =>
    linkTo(repository.commonDir, { fleet: settings, home: setup.home, root: setup.root }, env);
  return {
    // No worker is chosen yet. The one that gets the step prepares before it starts the coder.
    prepare: () => Promise.resolve(),

    async code(scope, assignment, text, onSilence) {
      const prompt = scope.redactor()(text);
      if (prompt !== text) scope.note('The prompt held what looks like a secret, and the worker got it redacted.');
      // The mark of a launched coder: a restarted supervisor gives it its slot back, and asks no budget for it again.
      mkdirSync(join(scope.dir, CODER), { recursive: true, mode: 0o700 });
      writeFileSync(join(scope.dir, CODER, 'claim'), '');
      const order = { kind: 'code', assignment: withoutTexts(scope, assignment), prompt } as const;
      const coded = required((await runStep(scope, link(scope), CODER, order, onSilence)).coded);
      return { ...coded, said: scope.redactor()(coded.said) };
    },

    async capture(scope, assignment, runHook) {
      const step = lastCoder(scope);
      // Once its work is on record, the task no longer stands where that coder began.
      if (step?.entry.given !== givenTo(assignment)) return null;
      const report = step.entry.report ?? (await salvage(scope, link(scope, step.entry.fleet), step, assignment));
      if (!report?.captured) return null;
      const { work, hookRejection } = report.captured;
      return { commit: work && (await adopt(scope, assignment, work)), hookRejection: runHook ? hookRejection : null };
    },

    check: (scope, request, alone) =>
      once(scope, request.name, async () => {
        const redact = scope.redactor();
        const env = Object.fromEntries(Object.entries(request.env ?? {}).map(([name, text]) => [name, redact(text)]));
        const priority = Math.min(scope.priority, Number.MAX_SAFE_INTEGER);
        const order = { kind: 'check', setup: scope.setup, request: { ...request, env }, alone, priority } as const;
        const { results, shared } = required((await runStep(scope, link(scope), request.name, order)).checked);
        return { shared, results: results.map((result) => ({ ...result, output: scope.redactor()(result.output) })) };
      }),
  };
}
