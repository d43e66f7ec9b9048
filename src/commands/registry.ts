import type { CommandLoaders } from './cli/command.js';

/** Every command, under its heading in the help. Only the one that runs is loaded. */
export const GROUPS: Record<string, CommandLoaders> = {
  'Set up': {
    init: () => import('./init.js'),
    doctor: () => import('./doctor.js'),
    'config show': () => import('./config/show.js'),
    'config notify-test': () => import('./config/notify-test.js'),
    'skills install': () => import('./skills/install.js'),
    completion: () => import('./completion.js'),
  },
  Run: {
    run: () => import('./run.js'),
    land: () => import('./land.js'),
    authorize: () => import('./authorize.js'),
    validate: () => import('./validate.js'),
    heal: () => import('./heal.js'),
  },
  Watch: {
    status: () => import('./status.js'),
    logs: () => import('./job/logs.js'),
    dashboard: () => import('./dashboard.js'),
    report: () => import('./report.js'),
  },
  Manage: {
    'job list': () => import('./job/list.js'),
    'job status': () => import('./job/status.js'),
    'job logs': () => import('./job/logs.js'),
    'job wait': () => import('./job/wait.js'),
    'job cancel': () => import('./job/cancel.js'),
    'job retry': () => import('./job/retry.js'),
    'task list': () => import('./task/list.js'),
    'task show': () => import('./task/show.js'),
    'task abandon': () => import('./task/abandon.js'),
    'task result': () => import('./task/result.js'),
    'task revoke': () => import('./task/revoke.js'),
    'plan list': () => import('./plan/list.js'),
    'plan validate': () => import('./plan/validate.js'),
    'plan status': () => import('./plan/status.js'),
    queue: () => import('./queue/list.js'),
    'queue create': () => import('./queue/create.js'),
    'queue add': () => import('./queue/add.js'),
    'queue move': () => import('./queue/move.js'),
    'queue remove': () => import('./queue/remove.js'),
    'queue validate': () => import('./queue/validate.js'),
    'queue run': () => import('./queue/run.js'),
    prune: () => import('./prune.js'),
  },
  'Look back': {
    meta: () => import('./meta.js'),
    runs: () => import('./runs.js'),
    'session list': () => import('./session/list.js'),
    'session show': () => import('./session/show.js'),
    'lessons list': () => import('./lessons/list.js'),
    'lessons delete': () => import('./lessons/delete.js'),
    'audit verify': () => import('./audit/verify.js'),
    'state list': () => import('./state/list.js'),
    'state where': () => import('./state/where.js'),
    chart: () => import('./chart.js'),
  },
  Serve: {
    serve: () => import('./serve.js'),
    worker: () => import('./worker.js'),
  },
};

export const COMMANDS: CommandLoaders = Object.fromEntries(
  Object.values(GROUPS).flatMap((group) => Object.entries(group)),
);

/** Other spellings, by the words that they stand for. */
export const ALIASES: Record<string, string> = {
  'queue list': 'queue',
  'config --notify-test': 'config notify-test',
};
