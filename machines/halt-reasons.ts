/** Every reason for which a task, a plan or a queue can halt. They are stored, so none may be renamed or removed. */
export const HALT_REASONS = [
  // Verdicts on the spec or the work.
  ...['spec_rejected', 'policy_unmet', 'attempts_exhausted', 'stalled', 'rejected', 'halted_by_person'],
  ...['unchecked', 'manual_criteria', 'gate_changed', 'refused_before', 'worker_blocked', 'worker_doubts'],
  // The check at a plan's end.
  ...['criterion_undone', 'work_removed'],
  // A check gave no verdict.
  ...['no_verdict', 'base_red'],
  // The coder or the judge.
  ...['agent_unavailable', 'login_failed', 'usage_limit', 'budget_exhausted', 'unclaimed'],
  ...['agent_timeout', 'silence_timeout', 'coder_crashed', 'coder_lost'],
  // The repository.
  ...['prepare_failed', 'submodule_missing', 'signing_failed', 'repository_changed', 'nothing_to_land'],
  ...['branch_missing', 'no_branch_name', 'change_too_large', 'git_failed', 'git_timeout'],
  // The machine that Signalbox runs on.
  ...['no_confinement', 'secret_missing', 'spawn_failed', 'command_lost', 'disk_full', 'system_error', 'bad_config'],
  'worktree_lost',
  // The stored state.
  ...['damaged_record', 'newer_format', 'record_lost', 'never_started'],
  // A queue's plan could not start.
  ...['invalid_plan', 'plan_not_found', 'plan_running', 'awaiting_authorization', 'target_changed'],
  // The fleet.
  ...['fleet_sdk_missing', 'fleet_bad_settings', 'fleet_refused', 'fleet_unreachable', 'fleet_no_worker'],
  ...['fleet_remote_failed', 'fleet_hook_missing', 'fleet_version_mismatch', 'fleet_worker_lost', 'fleet_step_ended'],
  'internal_error',
] as const;

export type HaltReason = (typeof HALT_REASONS)[number];

/** For a code from outside the machines, such as a refusal's or a fleet worker's. Its hint still gives the cause. */
export function haltReasonOf(code: string): HaltReason {
  return HALT_REASONS.find((reason) => reason === code) ?? 'system_error';
}
