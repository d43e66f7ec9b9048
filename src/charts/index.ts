export { graphOf, type ChartState, type ChartTransition, type Graph } from './graph.js';
export { toMermaid } from './mermaid.js';
export { toStatelyJson } from './stately.js';
export { toSvg } from './svg.js';
export { traceOf, type Marking, type Visit } from './trace.js';
export type { ChartOptions } from './view.js';
