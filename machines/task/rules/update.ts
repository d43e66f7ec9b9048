import type { Update } from '../../naming.js';
import type { TaskChanges } from '../context.js';

/** What a rule of the task machine gives. */
export type TaskUpdate = Update<TaskChanges>;
