import type { AgentEnding } from './agent.js';
import { resetTime } from './reset-time.js';
import { oneLine } from './steps.js';

/** An error in the CLI's own words. It is never built from tool output or from what the model wrote. */
export interface AgentFailure {
  message: string;
  /** The provider's HTTP status, or the one that the CLI's error code stands for. */
  status?: number | null;
  /** Epoch milliseconds. */
  resetsAt?: number | null;
}

const STATUS = /\b(?:status|code|API Error)\\?"?:? ?([45]\d\d)\b/i;
const LOGIN =
  /not logged in|run \/login|(log|sign) ?in again|invalid.{0,3}api.key|api key (is )?(not valid|missing|expired)|API_KEY_INVALID|missing environment variable|token (has expired|could not be refreshed)|invalid_grant/i;
const NO_CREDIT = /credit balance is too low|insufficient[_ ](quota|balance|credits)|quota exceeded\. check your plan/i;
const LIMIT =
  /(usage|rate)[ _]limit|hit your [\w ]{0,20}limit|(hour|weekly|session) limit reached|out of extra usage|exhausted your|RESOURCE_EXHAUSTED|exceeded your current quota|quota exceeded|too many requests/i;
const OUTAGE =
  /ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|fetch failed|(unable to|cannot) connect|connection (error|refused|failed)|error sending request|stream disconnected|request timed out|overloaded|high demand|at capacity/i;

function statusOf(failure: AgentFailure): number {
  return failure.status ?? Number(STATUS.exec(failure.message)?.[1] ?? 0);
}

export function isLoginFailure(failure: AgentFailure): boolean {
  return statusOf(failure) === 401 || LOGIN.test(failure.message);
}

/** `zone` is the time zone that the CLI ran in. */
export function classify(failure: AgentFailure, now: number, zone: string | undefined): AgentEnding {
  const { message } = failure;
  const status = statusOf(failure);
  const detail = oneLine(message, 700) || 'The agent failed without saying why';
  if (isLoginFailure(failure)) return { kind: 'login_failed', detail };
  // An empty account does not refill by waiting.
  if (status === 402 || NO_CREDIT.test(message)) return { kind: 'unavailable', detail };
  if (status === 429 || LIMIT.test(message)) {
    return { kind: 'usage_limit', detail, until: resetTime(failure, now, zone) };
  }
  if (status === 403) return { kind: 'login_failed', detail };
  // A 404 means that the model or endpoint does not exist, so another attempt would fail too.
  if (status === 404 || status >= 500 || OUTAGE.test(message)) return { kind: 'unavailable', detail };
  return { kind: 'crashed', detail };
}
