import { failureGist } from '../../checks/failure.js';
import type { JobView } from '../../operations/views/job.js';
import { indent, lines, short } from './words.js';

type Halt = NonNullable<JobView['halt']>;

const FILES_NAMED = 10;

const HALTS: Record<Halt['halt_type'], string> = {
  blocker: 'judged and rejected',
  escalate: 'a person must decide',
  validator_error: 'neither passed nor rejected',
  environment_error: 'the environment is at fault',
  internal_error: 'a bug in Signalbox',
};

export function resultsText(results: Halt['validator_results']): string {
  const failed = results.filter(({ severity }) => severity !== 'pass');
  return lines(
    ...failed.map(({ validator_id, severity, justification }) =>
      lines(`${validator_id} (${severity}):`, indent(failureGist(justification))),
    ),
  );
}

function checkpointText({ commit, changed_files: files, next_step }: NonNullable<Halt['checkpoint']>): string {
  const named = files.slice(0, FILES_NAMED).join(', ') + (files.length > FILES_NAMED ? ', …' : '');
  return lines(
    `Checkpoint: ${commit ? `${short(commit)}, which changes ${named}` : 'nothing was changed'}`,
    next_step && `Next step: ${next_step}`,
  );
}

/** With `criteriaShown`, what the criteria printed is not repeated. */
export function haltText(halt: Halt | null, criteriaShown = false): string {
  if (!halt) return '';
  const results = halt.validator_results.filter(
    ({ validator_id }) => !criteriaShown || !validator_id.startsWith('criterion:'),
  );
  return lines(
    `Halted as ${halt.halt_type} (${halt.reason}): ${HALTS[halt.halt_type]}.`,
    indent(resultsText(results)),
    halt.checkpoint && indent(checkpointText(halt.checkpoint)),
    halt.hint,
  );
}

export const showsFailures = (criteria: JobView['criteria']): boolean =>
  criteria.some(({ failures }) => failures.length > 0);

const preflightNote = (passed: boolean | null): string =>
  passed === false ? ' (it held before this work)' : ' (passed at pre-flight: proves nothing about this run)';

export function criteriaText(criteria: JobView['criteria']): string {
  return lines(
    ...criteria.map(({ text, passed, passed_at_preflight, failures }) =>
      lines(
        `${passed === null ? '?' : passed ? '✓' : '✗'} ${text}${passed_at_preflight ? preflightNote(passed) : ''}`,
        ...failures.map(({ hint, output }) => indent(lines(hint !== text && `[${hint}]`, failureGist(output)), 4)),
      ),
    ),
  );
}

function whereabouts({ landed, outcome, branch, commit, base, url }: JobView['delivery']): string {
  if (outcome === 'already_satisfied')
    return `${landed ? 'Landed' : 'Not landed'}: its criteria already hold on ${branch}.`;
  if (landed) return `Landed on ${base}${commit ? ` as ${short(commit)}` : ''}.`;
  if (outcome === 'no_changes') return 'Not landed: the coder changed nothing.';
  if (outcome === 'in_checkout') return 'Not landed: the work is left as edits in your checkout.';
  if (outcome === 'pushed') return `Not landed: the work passed, and ${branch} is pushed.`;
  if (outcome === 'pull_request')
    return `Not landed: the work passed, and a pull request is open${url ? `: ${url}` : '.'}`;
  if (outcome === 'kept') return `Not landed: the work passed, and is kept on ${branch}.`;
  return `Not landed${outcome ? ` (${outcome})` : ''}.${branch && branch !== base ? ` The work is on ${branch}.` : ''}`;
}

export function deliveryText(delivery: JobView['delivery']): string {
  const { detail, pending_review } = delivery;
  return lines(
    whereabouts(delivery),
    detail && indent(failureGist(detail)),
    ...pending_review.map((why) => `! Pending review: ${why}`),
  );
}
