import type { CommandClass } from './cli/command.js';

/** Every command, in the order of the help. Only the one that runs is loaded. */
export const COMMANDS: Record<string, () => Promise<{ default: CommandClass }>> = {
  init: () => import('./init.js'),
  doctor: () => import('./doctor.js'),
  run: () => import('./run.js'),
  land: () => import('./land.js'),
  authorize: () => import('./authorize.js'),
  status: () => import('./status.js'),
  logs: () => import('./job/logs.js'),
  'job list': () => import('./job/list.js'),
  'job status': () => import('./job/status.js'),
  'job logs': () => import('./job/logs.js'),
  'job wait': () => import('./job/wait.js'),
  'job cancel': () => import('./job/cancel.js'),
  'job retry': () => import('./job/retry.js'),
  'task list': () => import('./task/list.js'),
  'task show': () => import('./task/show.js'),
  'task abandon': () => import('./task/abandon.js'),
  'plan list': () => import('./plan/list.js'),
  'plan validate': () => import('./plan/validate.js'),
  'plan status': () => import('./plan/status.js'),
  serve: () => import('./serve.js'),
  meta: () => import('./meta.js'),
  runs: () => import('./runs.js'),
  chart: () => import('./chart.js'),
  prune: () => import('./prune.js'),
  'audit verify': () => import('./audit/verify.js'),
  'state list': () => import('./state/list.js'),
  'state where': () => import('./state/where.js'),
  'config show': () => import('./config/show.js'),
  'config notify-test': () => import('./config/notify-test.js'),
};

/** Other spellings, by the words that they stand for. */
export const ALIASES: Record<string, string> = {
  'config --notify-test': 'config notify-test',
};
