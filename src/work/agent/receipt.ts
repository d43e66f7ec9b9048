import * as z from 'zod';
import { MOVERS } from '../../../machines/schemas.js';
import type { Checkpoint } from '../../../machines/task/parts.js';
import { Refusal } from '../../system/errors.js';
import { clip, plain } from '../../system/text.js';
import { assertReceiptSize } from './receipt-file.js';

const MOST_BLOCKERS = 20;
const MOST_NAMED = 20;
const MOST_KEPT_CHARS = 2000;
const FORM =
  'Hand in a JSON object. Each of its "blockers" needs "what", ' +
  `"who_moves" (${MOVERS.join(', ')}) and "needed"; each of its "criteria" needs "id" and "passed".`;

const said = z
  .string({ error: ({ input }) => (input === undefined ? 'is missing' : 'must be text') })
  .refine((text) => plain(text).trim() !== '', 'is empty');
const texts = z.array(z.string());
const mover = z.enum(MOVERS, { error: ({ input }) => (input === undefined ? 'is missing' : 'is unknown') });

/** The parts that can stop a task. A flaw in one refuses the receipt. */
const decisive = z.object({
  blockers: z
    .array(z.object({ what: said, who_moves: mover, needed: said }))
    .max(MOST_BLOCKERS, `has more than ${MOST_BLOCKERS} entries`)
    .nullish(),
  criteria: z.array(z.object({ id: said, passed: z.boolean().nullable(), evidence: z.string().nullish() })).nullish(),
});

/** The parts that only inform. A flaw in one drops just that part, so that a reported blocker still gets through. */
const evidence = z
  .object({
    summary: z.string(),
    commits: texts,
    files_done: texts,
    files_uncommitted: texts,
    tests_run: z.array(z.union([z.string(), z.object({ command: z.string(), passed: z.boolean().nullish() })])),
    observations: texts,
    cause: z.string(),
    confidence: z.enum(['low', 'medium', 'high']),
    next_step: z.string(),
  })
  .partial();

export type Receipt = z.infer<typeof decisive> & z.infer<typeof evidence>;

export interface ReadReceipt {
  receipt: Receipt;
  /** The keys that are unknown or in the wrong form. */
  ignored: string[];
}

const refused = (cause: string): Refusal => new Refusal('bad_receipt', `The receipt was refused: ${cause}.`, FORM);

function objectOf(text: string): Record<string, unknown> {
  assertReceiptSize(text);
  let value: unknown;
  try {
    value = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    // The parser's own message quotes a piece of the text, which may be a piece of a secret.
    throw refused('it is not JSON');
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw refused('it is not an object');
  return value as Record<string, unknown>;
}

/** Reads a worker's receipt, or refuses it. Every text in the result has been through `redact`. */
export function parseReceipt(text: string, redact: (text: string) => string = (same) => same): ReadReceipt {
  const given = objectOf(text);
  const parsed = decisive.safeParse(given);
  if (!parsed.success) {
    const flaws = parsed.error.issues.slice(0, 5).map(({ path, message }) => `${z.core.toDotPath(path)} ${message}`);
    throw refused(flaws.join('; '));
  }
  const parts = Object.entries(evidence.shape).flatMap(([key, schema]) => {
    const { data } = schema.safeParse(given[key]);
    return data === undefined ? [] : [[key, data] as const];
  });
  const receipt: Receipt = { ...parsed.data, ...Object.fromEntries(parts) };
  const ignored = Object.keys(given).filter((key) => given[key] !== null && !Object.hasOwn(receipt, key));
  // A misplaced key such as "blocker" is refused. If it were ignored, the worker's report of a blocker would be lost.
  const misplaced = ignored.find((key) => /^(blockers?|who_moves|criteri(a|on))$/i.test(key));
  if (misplaced)
    throw refused(`"${misplaced}" belongs in the list "${/^c/i.test(misplaced) ? 'criteria' : 'blockers'}"`);

  const clean = (key: string, part: unknown): unknown =>
    typeof part === 'string' && key !== 'who_moves' && key !== 'confidence' ? redact(plain(part)).trim() : part;
  const read = JSON.parse(JSON.stringify({ receipt, ignored: ignored.slice(0, MOST_NAMED) }), clean) as ReadReceipt;
  return { ...read, ignored: read.ignored.map((key) => clip(key, 100)) };
}

/** What the task's record keeps of a receipt. The commit and the changed files come from git, at capture. */
export function checkpointOf({
  blockers,
  criteria,
  observations = [],
  cause,
  confidence,
  next_step,
}: Receipt): Checkpoint {
  const short = (text: string): string => clip(text, MOST_KEPT_CHARS);
  const failed = (criteria ?? []).flatMap(({ id, passed }) => (passed === false ? clip(id, 100) : []));
  return {
    blockers: (blockers ?? []).map((each) => ({ ...each, what: short(each.what), needed: short(each.needed) })),
    failed_criteria: [...new Set(failed)].slice(0, MOST_NAMED),
    observations: observations.filter(Boolean).slice(0, MOST_NAMED).map(short),
    inference: cause ? { cause: short(cause), confidence: confidence ?? null } : null,
    next_step: next_step ? short(next_step) : null,
    commit: null,
    changed_files: [],
  };
}
