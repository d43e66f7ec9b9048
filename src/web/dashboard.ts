import { basename } from 'node:path';
import { machines } from '../../machines/step.js';
import type { Context } from '../operations/context.js';
import { resolveId } from '../operations/records.js';
import { listTasks } from '../operations/tasks.js';
import type { Source } from './live.js';
import { machineRoutes } from './machine-routes.js';
import { fromRecords } from './records.js';
import { serveViews, type Routes, type Site } from './server.js';
import { attemptSource } from './views/attempt.js';
import { overview } from './views/overview.js';
import { planGraphs } from './views/plan-graph.js';
import { planBoards } from './views/plan.js';
import { planList } from './views/plans.js';
import { taskPage } from './views/task.js';
import { watchSource } from './views/watch.js';

const TASKS_PER_PAGE = 50;
const LOG_LINES = 200;

function routesOf(context: Context): Routes {
  const ofRecords = (read: Source['read']): Source => fromRecords(context.repository, read);
  const [planBoard, planGraph] = [planBoards(context), planGraphs(context)];
  return {
    ...machineRoutes(basename(context.repository.root), () => machines),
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
    job: (asked) => watchSource(context, resolveId(context, 'job', asked('id')), LOG_LINES),
  };
}

export const serveDashboard = (context: Context, port?: number): Promise<Site> => serveViews(routesOf(context), port);
