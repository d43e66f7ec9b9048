import * as z from 'zod/mini';
import { readLines, type GuardInput, type Side } from './input.js';

const manifestSchema = z.object({
  scripts: z.catch(z.record(z.string(), z.catch(z.string(), '')), {}),
  jest: z.optional(z.unknown()),
  mocha: z.optional(z.unknown()),
  ava: z.optional(z.unknown()),
});

/** The parts of a package.json that decide which tests run. One that is missing or broken runs nothing. */
export async function readManifest(
  input: GuardInput,
  side: Side,
  path: string,
): Promise<z.infer<typeof manifestSchema>> {
  const text = (await readLines(input, side, path)).join('\n');
  try {
    return manifestSchema.parse(JSON.parse(text));
  } catch {
    return { scripts: {} };
  }
}
