// The package's entry point: the machines, the pure step that drives them, and their types.
export { jobMachine, newJob, type JobContext, type JobEvent } from './job/chart.js';
export type { Events, Kind, Message } from './messages.js';
export { newPlan, type PlanContext, type PlanEvent } from './plan/context.js';
export { planMachine } from './plan/chart.js';
export { newQueue, type QueueContext, type QueueEvent } from './queue/context.js';
export { queueMachine } from './queue/chart.js';
export { acceptedMoves } from './task/moves.js';
export { planOutcome, taskOutcome, type Outcome } from './task/outcome.js';
export { accepts, initial, machines, standing, stateName, step, type Snapshot } from './step.js';
export { newTask, type TaskContext, type TaskEvent } from './task/context.js';
export { taskMachine } from './task/chart.js';
export { newTrain, type TrainContext, type TrainEvent } from './train/context.js';
export { trainMachine } from './train/chart.js';
export * from './schemas.js';
