import ms from 'ms';

const NUMBER = String.raw`(?:\d+(?:\.\d+)?|\.\d+)`;
const BARE = new RegExp(`^${NUMBER}$`);
const PART = new RegExp(`${NUMBER} *[a-z]+ *`, 'giy');

/** Node's timers fire at once when given more than 2^31 ms, which is just under 25 days. */
const MAX_TIMEOUT_MS = 24 * 24 * 3_600_000;

export const TIMEOUT_FORMAT = 'a duration such as 90s, 30m or 1h30m, above zero and at most 24 days';

/** Milliseconds in `30m`, `1.5s`, `500ms`, `1h30m` or a bare number of seconds. Null for anything else. */
export function parseDuration(text: string): number | null {
  const typed = text.trim();
  if (typed === '' || typed.length > 64) return null;
  if (BARE.test(typed)) return Math.round(Number(typed) * 1000);
  const parts = typed.match(PART) ?? [];
  if (parts.join('') !== typed) return null;
  const total = parts.reduce((sum, part) => sum + ms(part.trim() as ms.StringValue), 0);
  return Number.isFinite(total) ? Math.round(total) : null;
}

/** A duration that can serve as a deadline, or null. */
export function parseTimeout(text: string): number | null {
  const duration = parseDuration(text);
  return duration !== null && duration > 0 && duration <= MAX_TIMEOUT_MS ? duration : null;
}
