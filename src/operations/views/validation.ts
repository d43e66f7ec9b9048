import * as z from 'zod';
import { haltSchema, usageSchema, validatorResultSchema } from '../../../machines/schemas.js';
import { costSchema, nextSchema } from './parts.js';

export const validationSchema = z.object({
  status: z.enum(['pass', 'blocker', 'escalate', 'validator_error', 'internal_error']),
  phase: z.enum(['pre', 'post']),
  checked: z.boolean().describe('False when the protocol has no validator or test for this phase.'),
  validator_results: z.array(validatorResultSchema),
  halt: z.nullable(haltSchema).describe('How a task would halt.'),
  usage: z.array(usageSchema),
  cost: costSchema,
  next: nextSchema,
});

export type ValidationView = z.infer<typeof validationSchema>;
