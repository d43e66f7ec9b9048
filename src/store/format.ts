// The one way in for everything that is read from the state folder: refuse a newer format, upgrade an older one, parse.

import * as z from 'zod/mini';
import { codeOf, messageOf, Refusal } from '../system/errors.js';
import { readText } from '../system/files.js';

export const FORMAT = 2;

/** How one kind of file is read. */
export interface Shape<T> {
  schema: z.ZodMiniType<T>;
  /** By format, the step from it to the next. A format without one is read as it is. */
  upgrades?: Record<number, (data: never) => unknown>;
}

export function damaged(path: string, cause: string): Refusal {
  const hint = 'Restore that file from a backup, or delete its folder to give it up. Other records are unaffected.';
  return new Refusal('damaged_record', `The record ${path} is damaged: ${cause}`, hint);
}

/** In format 1, only documents and journal entries named their format. */
function formatOf(path: string, data: unknown): number {
  const format = (data as { format?: unknown } | null)?.format ?? 1;
  if (typeof format !== 'number' || !Number.isInteger(format) || format < 1)
    throw damaged(path, 'its format is unknown.');
  if (format <= FORMAT) return format;
  const message = `The record ${path} has format ${format}, and this Signalbox reads format ${FORMAT}.`;
  throw new Refusal('newer_format', message, 'Upgrade Signalbox. The record has not been touched.');
}

/** Gives data of any format in today's shape, or throws a `Refusal` that names the file. */
export function openData<T>(path: string, data: unknown, { schema, upgrades = {} }: Shape<T>): T {
  let current = data;
  for (let format = formatOf(path, data); format < FORMAT; format++) {
    try {
      current = upgrades[format]?.(current as never) ?? current;
    } catch {
      // An upgrade takes its input on trust, and trips where a part is missing.
      throw damaged(path, 'parts are missing.');
    }
  }
  const parsed = schema.safeParse(current);
  if (parsed.success) return parsed.data;
  const part = z.core.toDotPath(parsed.error.issues[0]?.path ?? []);
  throw damaged(path, part ? `${part} is missing or malformed.` : 'parts are missing.');
}

export function openText<T>(path: string, text: string, shape: Shape<T>): T {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    throw damaged(path, 'it is not JSON.');
  }
  return openData(path, data, shape);
}

/** Null when there is no such file. */
export function readStored<T>(path: string, shape: Shape<T>): T | null {
  const text = readText(path);
  return text === null ? null : openText(path, text, shape);
}

/** For what can be done without, or worked out again: gives null for a damaged file too. */
export function unlessDamaged<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'damaged_record') return null;
    throw error;
  }
}

/** One damaged record must not stop the others. */
export function pastDamage<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    return void console.error(`signalbox: ${messageOf(error)}`);
  }
}
