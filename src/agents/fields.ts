import { z } from 'zod';

// These fall back to a default, so that one field that a CLI omits or changes does not make us drop the whole event.
export const text = z.string().catch('');
export const amount = z.number().nonnegative().nullable().catch(null);
export const toolInput = z.record(z.string(), z.unknown()).catch({});

export function optional<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.infer<z.ZodObject<Shape>> | null> {
  return z.object(shape).nullable().catch(null);
}

/** The sum of what is known; null when nothing is. */
export function sum(...amounts: (number | null | undefined)[]): number | null {
  const known = amounts.filter((value) => typeof value === 'number');
  return known.length > 0 ? known.reduce((total, value) => total + value) : null;
}

export function without(total: number | null, part: number | null): number | null {
  return total === null ? null : Math.max(0, total - (part ?? 0));
}
