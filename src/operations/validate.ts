import { byPerson, byTool, commandLine, type Move } from '../../machines/moves.js';
import type { Phase } from '../../machines/schemas.js';
import { callerOf } from '../submission/caller.js';
import { request } from '../supervisor/process/socket-client.js';
import { Refusal } from '../system/errors.js';
import type { Context } from './context.js';
import { costOfUsage } from './costs.js';
import { allRedacted } from './redacted.js';
import { freezeTask, type TaskRequest } from './submit.js';
import type { ValidationView } from './views/validation.js';

type Status = ValidationView['status'];

export interface ValidationRequest extends Pick<TaskRequest, 'module' | 'mode'> {
  /** `pre` judges the spec, and `post` the checkout's changes. */
  phase: Phase;
  spec?: string;
}

const NO_SPEC = 'No spec was given. Judge the change as it stands.';

const NO_VERDICT = 'Nothing is known yet. Repair the cause, then validate again.';
const ADVICE: Record<Phase, Record<Status, string | null>> = {
  pre: {
    pass: 'Run the same spec; these verdicts are reused.',
    escalate: 'Run it, and it halts for a person to decide. Or meet the concern in the spec first.',
    blocker: 'Correct the spec as the validators ask, then validate again. Nothing overrides a blocker.',
    validator_error: NO_VERDICT,
    internal_error: NO_VERDICT,
  },
  post: {
    pass: null,
    escalate: 'Have a person look at the concern, or meet it and validate again.',
    blocker: 'Mend what failed, then validate again.',
    validator_error: NO_VERDICT,
    internal_error: NO_VERDICT,
  },
};

function movesAfter(phase: Phase, status: Status): Move[] {
  const why = ADVICE[phase][status];
  if (!why) return [];
  if (phase === 'post') return [byPerson('validate', why, commandLine('validate', '--phase', phase))];
  return status === 'pass' || status === 'escalate'
    ? [byTool('run', why, commandLine('run', '<spec>'), 'dispatch_task', {})]
    : [byTool('validate', why, commandLine('validate', '<spec>'), 'validate_task', {})];
}

/** Judges with no coder. The signal ends the wait, not the validation. */
export async function validate(
  context: Context,
  { phase, spec = NO_SPEC, ...options }: ValidationRequest,
  { signal, onWait }: { signal?: AbortSignal; onWait?: () => void } = {},
): Promise<ValidationView> {
  const { repository, sender } = context;
  const task = await freezeTask(context, { ...options, spec });
  const body = { submitter: callerOf(repository, task.setup, sender), task, phase };
  while (!signal?.aborted) {
    onWait?.();
    const answer = await request(repository, 'validate', body);
    if (!answer) continue;
    const { results, checked, halt, usage } = allRedacted(context, answer);
    const status = (halt?.halt_type ?? 'pass') as Status;
    const next = movesAfter(phase, status);
    return { status, phase, checked, validator_results: results, halt, usage, cost: costOfUsage(usage), next };
  }
  const hint = 'Ask again with the same spec, or dispatch it. Either joins the validators that are at work.';
  throw new Refusal('still_validating', 'The validators have not answered yet.', hint);
}
