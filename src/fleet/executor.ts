import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FleetSettings } from '../config/protocol.js';
import { isAncestor, revision } from '../git/commits.js';
import { FaultError, messageOf } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { CODER } from '../work/agent/code.js';
import { checkedSchema, type Assignment, type Captured, type CheckResult, type Executor } from '../work/executor.js';
import { once } from '../work/once.js';
import type { Resources } from '../work/resources.js';
import { commitOf } from '../work/worktree/capture.js';
import { cancelAndWait } from './follow.js';
import { linkTo, type FleetLink } from './link.js';
import { lastCoder, type SentStep } from './sent-steps.js';
import { assignmentDigest, runStep, saveReport, whereKept } from './steps.js';

/** A report lacks its result only when someone else cancelled the workflow. */
function required<T>(part: T | undefined): T {
  if (part === undefined) throw new FaultError('fleet_step_ended', 'The step was cancelled in Temporal. Retry.');
  return part;
}

/** Leaves out the spec, guidance and criteria, which are not redacted. The worker gets them in the redacted prompt. */
function withoutTexts(resources: Resources, assignment: Assignment): Assignment {
  const title = resources.redactor()(assignment.task.title);
  return { ...assignment, task: { ...assignment.task, title, spec: '', guidance: [], criteria: [] } };
}

/** Stops a coder that still runs, as after a cancel, and fetches the work that its worker hands in. */
async function stopAndFetchReport(
  resources: Resources,
  link: FleetLink,
  step: { path: string; entry: SentStep },
  assignment: Assignment,
): Promise<SentStep['report']> {
  if (!step.entry.sent) return undefined;
  const later = whereKept(link, assignment);
  if (!(await cancelAndWait(link, step.entry))) resources.note(`A coder's worker could not be reached. ${later}`);
  const message = await link.remote.lastReport(step.entry.ticket.key).catch((error: unknown) => {
    resources.note(`${messageOf(error)}\n${later}`);
    return null;
  });
  return message ? saveReport(resources, link, step, message, assignment) : undefined;
}

/** Commits a worker's tree again on this machine, which has the user's identity and signing key. */
async function recommit(
  resources: Resources,
  assignment: Assignment,
  work: { start: string; commit: string },
): Promise<Captured['commit']> {
  const { git, setup } = resources;
  const target = `refs/heads/${assignment.task.plan?.target ?? setup.base}`;
  // The coder may have merged newer commits. If our target does not have them, they count as its work and are judged.
  const isKnown = work.start === assignment.start || (await isAncestor(git, work.start, target));
  const [start, { tree }] = await Promise.all([
    revision(git, isKnown ? work.start : assignment.start),
    revision(git, work.commit),
  ]);
  return commitOf(resources, assignment, start, tree);
}

/**
 * Runs coders and checks on other machines.
 * `env` is the submitter's whole environment, with its logins to Temporal and the remote.
 */
export function fleetExecutor(fleet: FleetSettings, env: Env): Executor {
  const link = ({ repository, setup }: Resources, settings = fleet): FleetLink =>
    linkTo(repository.commonDir, { fleet: settings, home: setup.home, root: setup.root }, env);
  return {
    // No worker is chosen yet. The one that gets the step prepares before it starts the coder.
    prepare: () => Promise.resolve(),

    async code(resources, assignment, text, onSilence) {
      const prompt = resources.redactor()(text);
      if (prompt !== text) resources.note('The prompt held what looks like a secret, and the worker got it redacted.');
      // Marks the coder as launched, so that a restarted supervisor gives it its slot back and skips the budget check.
      mkdirSync(join(resources.dir, CODER), { recursive: true, mode: 0o700 });
      writeFileSync(join(resources.dir, CODER, 'claim'), '');
      const order = { kind: 'code', assignment: withoutTexts(resources, assignment), prompt } as const;
      const coded = required((await runStep(resources, link(resources), CODER, order, onSilence)).coded);
      return { ...coded, said: resources.redactor()(coded.said) };
    },

    async capture(resources, assignment, runHook) {
      const step = lastCoder(resources);
      // If the task's start or work has changed since that coder was sent out, its result is
      // already saved or out of date.
      if (step?.entry.given !== assignmentDigest(assignment)) return null;
      const report =
        step.entry.report ?? (await stopAndFetchReport(resources, link(resources, step.entry.fleet), step, assignment));
      if (!report?.captured) return null;
      const { work, hookRejection } = report.captured;
      return {
        commit: work && (await recommit(resources, assignment, work)),
        hookRejection: runHook ? hookRejection : null,
      };
    },

    check: (resources, request, alone) =>
      once(resources, request.name, checkedSchema, async () => {
        const redact = resources.redactor();
        const env = Object.fromEntries(Object.entries(request.env ?? {}).map(([name, text]) => [name, redact(text)]));
        const priority = Math.min(resources.priority, Number.MAX_SAFE_INTEGER);
        const order = { kind: 'check', setup: resources.setup, request: { ...request, env }, alone, priority } as const;
        const checked = required((await runStep(resources, link(resources), request.name, order)).checked);
        const clean = (result: CheckResult): CheckResult => ({
          ...result,
          output: resources.redactor()(result.output),
        });
        const { results, failedBuild } = checked;
        return { ...checked, results: results.map(clean), failedBuild: failedBuild && clean(failedBuild) };
      }),
  };
}
