import type { Effect } from '../runtime.js';
import { captureWork } from './capture.js';

/** The task's children were ended when it left its last state, so only the capture is left. */
export const stop: Effect<'task'> = (run) => captureWork(run, false);
