// What several tools have in common.
import { resolve, sep } from 'node:path';
import * as z from 'zod';
import { commandLine } from '../../../machines/moves.js';
import { jobSchema, type JobView } from '../../operations/views/job.js';
import { assertName } from '../../plans/names.js';
import type { Call, Pages } from '../tool.js';
import { jobText } from '../words.js';

export const text = z.string();
export const optionalText = text.optional();
export const flag = z.boolean().optional();
export const idempotency_key = text.min(1).optional();
/** A position in a list or a text. */
export const offset = text.regex(/^\d+$/, 'Pass the next_cursor of the last reply.').optional();

export const checks = z
  .array(text)
  .optional()
  .describe('Each must hold: "shell: CMD", "grep: REGEX in FILE", "file-exists: PATH".');

/** A client may name a plan, or a Markdown file of the repository, and no other file. */
export function planOf({ context: { repository } }: Call, given: string): string {
  if (!/\.md$/i.test(given) || !resolve(repository.root, given).startsWith(repository.root + sep))
    assertName('plan', given);
  return given;
}

/** A plan's tasks come in pages. */
export const taskPages: Pages<object, object> = {
  key: 'tasks',
  cursor: (kept, _, args) => String(kept + ('cursor' in args ? Number(args.cursor) : 0)),
};

export function fromCursor<View extends { tasks?: unknown[] }>(view: View, cursor: string | undefined): View {
  return view.tasks && cursor ? { ...view, tasks: view.tasks.slice(Number(cursor)) } : view;
}

/** For every tool that answers with a job. */
export const givesJob = {
  output: jobSchema,
  say: jobText,
  pages: taskPages,
  rest: ({ job_id }: JobView): string =>
    `get_job_status takes the cursor, get_task shows one task, and \`${commandLine('job', 'status', job_id, '--json')}\` gives all.`,
};
