export { partsOf } from './detail.js';
export { descendants, graphOf, type Graph } from './graph.js';
export { toMermaid } from './mermaid.js';
export { routesOf, sharedRoutesOf } from './routes.js';
export { toStatelyJson } from './stately.js';
export { statesOf, type StateFacts } from './states.js';
export { toDetailSvg, toSvg } from './svg.js';
export { traceOf, type StepTrace, type Visit } from './trace.js';
export type { ChartOptions } from './view.js';
