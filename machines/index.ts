// The package's entry point: the machines, the pure step that drives them, and their types.
export { jobMachine, newJob, type JobContext, type JobEvent } from './job.js';
export type { Events, Kind, Message } from './messages.js';
export { newPlan, type PlanContext, type PlanEvent } from './plan-types.js';
export { planMachine } from './plan.js';
export { newQueue, type QueueContext, type QueueEvent } from './queue-types.js';
export { queueMachine } from './queue.js';
export { acceptedMoves } from './rules/moves.js';
export { planOutcome, taskOutcome, type Outcome } from './rules/outcome.js';
export { accepts, initial, machines, standing, stateName, step, type Snapshot } from './step.js';
export { newTask, type TaskContext, type TaskEvent } from './task-types.js';
export { taskMachine } from './task.js';
export { newTrain, type TrainContext, type TrainEvent } from './train-types.js';
export { trainMachine } from './train.js';
export * from './vocabulary.js';
