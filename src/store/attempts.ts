import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { checkpointSchema, judgementSchema, savedWorkSchema } from '../../machines/task/parts.js';
import { text } from '../agents/fields.js';
import { FORMAT, readStored, unlessDamaged } from './format.js';

/** An attempt's `result.json`. Parts are added as they become known. */
const attemptResultSchema = z.partial(
  z.object({
    ending: text,
    said: text,
    receipt: z.nullable(checkpointSchema),
    work: z.nullable(savedWorkSchema),
    judgement: judgementSchema,
  }),
);

export type AttemptResult = z.infer<typeof attemptResultSchema>;

/** The result is only shown, and the task's own record has all that decides anything. So damage here stops nothing. */
export function readAttempt(folder: string): AttemptResult {
  const path = join(folder, 'result.json');
  const read = (): AttemptResult => readStored(path, { schema: attemptResultSchema }) ?? {};
  return unlessDamaged(read) ?? { ending: `unknown: ${path} is damaged` };
}

export function extendAttempt(folder: string, part: AttemptResult): void {
  const path = join(folder, 'result.json');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, JSON.stringify({ format: FORMAT, ...readAttempt(folder), ...part }));
  renameSync(`${path}.new`, path);
}
