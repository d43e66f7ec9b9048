import { z } from 'zod';
import type { Checkpoint } from '../../machines/task-types.js';
import { MOVERS } from '../../machines/vocabulary.js';
import { messageOf, Refusal } from '../system/errors.js';
import { MOST_RECEIPT_BYTES } from './code.js';

const said = z.string().trim().min(1).max(4000);

const receiptSchema = z.object({
  criteria: z.array(z.object({ id: said, passed: z.boolean() })).default([]),
  blockers: z
    .array(z.object({ what: said, who_moves: z.enum(MOVERS), needed: said }))
    .max(20)
    .default([]),
  next_step: said.nullish(),
});

/** The commit and the changed files are filled in from git when the work is captured. */
export function checkpointOf(text: string): Checkpoint {
  try {
    if (Buffer.byteLength(text) > MOST_RECEIPT_BYTES) throw new Error('it is larger than 256 KB');
    const { criteria, blockers, next_step = null } = receiptSchema.parse(JSON.parse(text));
    const failed = criteria.filter(({ passed }) => !passed).map(({ id }) => id);
    return { blockers, failed_criteria: failed, next_step, commit: null, changed_files: [] };
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Refusal(
      'bad_receipt',
      `The receipt was refused: ${cause}`,
      'Each blocker needs what, who_moves and needed.',
    );
  }
}
