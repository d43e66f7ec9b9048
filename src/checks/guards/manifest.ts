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

/** The text of a package.json as it is now, but with these scripts as they were. One that is broken is put back whole. */
export async function withOldScripts(input: GuardInput, path: string, names: string[]): Promise<string> {
  const [before, after] = await Promise.all([readManifest(input, 'before', path), readManifest(input, 'after', path)]);
  const scripts = { ...after.scripts, ...Object.fromEntries(names.map((name) => [name, before.scripts[name]])) };
  const textOn = async (side: Side): Promise<string> => (await readLines(input, side, path)).join('\n');
  try {
    return `${JSON.stringify({ ...(JSON.parse(await textOn('after')) as object), scripts }, null, 2)}\n`;
  } catch {
    return textOn('before');
  }
}
