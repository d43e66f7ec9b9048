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
    plan: (parameter) => ofRecords(() => planBoard(parameter('name'))),
    graph: (parameter) => ofRecords(() => planGraph(parameter('name'))),
    tasks: (parameter) =>
      ofRecords(() =>
        listTasks(context, {
          states: parameter('states').split(','),
          cursor: parameter('cursor'),
          limit: TASKS_PER_PAGE,
        }),
      ),
    task: (parameter) => ofRecords(() => taskPage(context, parameter('id'))),
    attempt: (parameter) => attemptSource(context, parameter('id'), parameter('attempt'), parameter('part')),
    job: (parameter) => watchSource(context, resolveId(context, 'job', parameter('id')), LOG_LINES),
  };
}

export const serveDashboard = (context: Context, port?: number): Promise<Site> => serveViews(routesOf(context), port);
