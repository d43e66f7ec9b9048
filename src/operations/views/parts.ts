import * as z from 'zod';
import type { Move } from '../../../machines/moves.js';
import { MOVERS } from '../../../machines/schemas.js';

export const text = z.string();
export const maybeText = z.string().nullable();
export const maybeNumber = z.number().nullable();

export const costSchema = z.object({
  total_usd: maybeNumber.describe('Null when the cost of any call is unknown.'),
  known_usd: maybeNumber.describe('The sum of the calls with a known cost; null when there is none.'),
  calls: z.number(),
  unpriced_calls: z.number(),
});

export const moveSchema = z.object({
  action: text,
  who: z.enum(['orchestrator', 'person', 'worker', ...MOVERS]),
  why: text,
  command: maybeText,
  tool: maybeText.describe('Null for a move that no MCP tool can make.'),
  arguments: z.record(text, z.unknown()),
}) satisfies z.ZodType<Move>;
export const nextSchema = z.array(moveSchema);

export const damagedSchema = z.array(z.object({ id: text, message: text, hint: text }));

export const refusalSchema = z.object({ error: z.object({ code: text, message: text, hint: text }), next: nextSchema });

export type Cost = z.infer<typeof costSchema>;

export type Damaged = z.infer<typeof damagedSchema>;
export type RefusalView = z.infer<typeof refusalSchema>;
