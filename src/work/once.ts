import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod/mini';
import { readStored, unlessDamaged } from '../store/format.js';
import type { Resources } from './resources.js';

/**
 * Works a value out once for an effect, so that starting the effect again gives the same answer.
 * The file is not synced, so after a power cut it may be damaged, and the value is then worked out again.
 */
export async function once<T>(
  { dir }: Pick<Resources, 'dir'>,
  name: string,
  schema: z.ZodMiniType<T>,
  compute: () => Promise<T> | T,
): Promise<T> {
  const path = join(dir, `${name}.json`);
  const known = unlessDamaged(() => readStored(path, { schema }));
  if (known !== null) return known;
  const value = await compute();
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, JSON.stringify(value));
  renameSync(`${path}.new`, path);
  return value;
}
