import { basename } from 'node:path';
import { machines } from '../../machines/step.js';
import type { Context } from '../operations/context.js';
import { listTasks } from '../operations/tasks.js';
import { journalPath } from '../store/paths.js';
import { wakeSupervisor } from '../supervisor/presence.js';
import { stampOf } from '../system/files.js';
import type { Source } from './live.js';
import { machineRoutes } from './machine-routes.js';
import { serveViews, type Routes, type Site } from './server.js';
import { attemptSource } from './views/attempt.js';
import { overview } from './views/overview.js';
import { planGraphs } from './views/plan-graph.js';
import { planBoards } from './views/plan.js';
import { planList } from './views/plans.js';
import { taskPage } from './views/task.js';
import { watchView } from './views/watch.js';

const TASKS_PER_PAGE = 50;
const LOG_LINES = 200;
/** Some things change with no transition, such as a plan's file or a wait that runs out. */
const REFRESH_MS = 5000;

function routesOf(context: Context): Routes {
  const { root, commonDir, stateDir } = context.repository;
  const wake = (): void => wakeSupervisor(commonDir);
  // The journal is the last thing written whenever a record changes.
  const stamp = (): string => `${stampOf(journalPath(stateDir))} ${Math.floor(Date.now() / REFRESH_MS)}`;
  const ofRecords = (read: Source['read']): Source => ({ read, stamp, wake });
  const [planBoard, planGraph] = [planBoards(context), planGraphs(context)];
  return {
    ...machineRoutes(basename(root), () => machines),
    overview: () => ofRecords(() => overview(context)),
    plans: () => ofRecords(() => planList(context)),
    plan: (asked) => ofRecords(() => planBoard(asked('name'))),
    graph: (asked) => ofRecords(() => planGraph(asked('name'))),
    tasks: (asked) =>
      ofRecords(() =>
        listTasks(context, { states: asked('states').split(','), cursor: asked('cursor'), limit: TASKS_PER_PAGE }),
      ),
    task: (asked) => ofRecords(() => taskPage(context, asked('id'))),
    attempt: (asked) => attemptSource(context, asked('id'), asked('attempt'), asked('part')),
    job: (asked) => ({ read: () => watchView(context, asked('id'), LOG_LINES), wake }),
  };
}

export const serveDashboard = (context: Context, port?: number): Promise<Site> => serveViews(routesOf(context), port);
