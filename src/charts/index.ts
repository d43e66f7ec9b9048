export { graphOf, type Graph } from './graph.js';
export { toMermaid } from './mermaid.js';
export { toStatelyJson } from './stately.js';
export { statesOf, type StateFacts } from './states.js';
export { toSvg } from './svg.js';
export { traceOf, type Route, type Visit } from './trace.js';
export type { ChartOptions } from './view.js';
