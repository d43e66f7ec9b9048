import { DateTime, IANAZone } from 'luxon';
import ms from 'ms';

const DEFAULT_WAIT = ms('15m');
const SHORTEST_WAIT = ms('1m');
const LONGEST_WAIT = ms('32d');
/** Clock times are printed rounded, so one that has only just passed does not mean tomorrow. */
const JUST_PASSED = ms('10m');

const EPOCH = /limit reached\|(\d{10})\b/i;
const SPAN = /\d{1,9}(?:\.\d{1,12})? ?(?:days?|hours?|minutes?|mins?|seconds?|ms|[dhms])(?![a-z])/gi;
const RELATIVE = new RegExp(`(?:again|retry|resets?) (?:in|after) ((?:${SPAN.source}(?:,? and |,? )?)+)`, 'i');
const CLOCK =
  /(?:resets?|again)(?: at| on)? (?:(?<month>[a-z]{3})[a-z]{0,6} (?<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?<year>\d{4}),? )?(?:at )?)?(?<hour>\d\d?)(?::(?<minute>\d\d))?\s?(?<half>[ap]m)(?: \((?<zone>[\w/+-]{1,40})\))?/i;

/** "Claude AI usage limit reached|1749924000" */
function fromEpoch(message: string): number | undefined {
  const seconds = EPOCH.exec(message)?.[1];
  return seconds ? Number(seconds) * 1000 : undefined;
}

/** "try again in 5 days 22 hours 11 minutes", "will reset after 8h44m7s" */
function fromSpan(message: string, now: number): number | undefined {
  const spans = RELATIVE.exec(message)?.[1]?.match(SPAN);
  return spans?.reduce((time, span) => time + ms(span as ms.StringValue), now);
}

/** "resets 2pm (Asia/Shanghai)", "try again at Jul 5th, 2026 8:19 PM" */
function fromClock(message: string, now: number, localZone: string | undefined): number | undefined {
  const parts = CLOCK.exec(message)?.groups;
  if (!parts) return undefined;
  const zone = [parts.zone, localZone].find((name) => name && IANAZone.isValidZone(name));
  const options = { zone, locale: 'en-US' };
  const earliest = DateTime.fromMillis(now - JUST_PASSED, options);
  const date = parts.month
    ? `${parts.month} ${parts.day} ${parts.year ?? earliest.year}`
    : earliest.toFormat('MMM d yyyy');
  const clock = `${parts.hour}:${parts.minute ?? '00'} ${parts.half}`;
  const time = DateTime.fromFormat(`${date} ${clock}`, 'MMM d yyyy h:mm a', options);
  if (!time.isValid) return undefined;
  if (parts.year || time >= earliest) return time.toMillis();
  return time.plus(parts.month ? { years: 1 } : { days: 1 }).toMillis();
}

/** When to try again after a usage limit, in epoch milliseconds. It is always in the future. */
export function resetTime(limit: { message: string; resetsAt?: number | null }, now: number, zone?: string): number {
  const { message, resetsAt } = limit;
  const stated = resetsAt ?? fromEpoch(message) ?? fromSpan(message, now) ?? fromClock(message, now, zone);
  const believable = stated !== undefined && stated >= now - JUST_PASSED && stated <= now + LONGEST_WAIT;
  return believable ? Math.ceil(Math.max(stated, now + SHORTEST_WAIT)) : now + DEFAULT_WAIT;
}
