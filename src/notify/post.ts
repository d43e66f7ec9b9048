import { STATUS_CODES } from 'node:http';
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { isHttpUrl } from '../config/user.js';
import { codeOf } from '../system/errors.js';
import type { Env } from '../system/home.js';
import type { Fetcher } from './proxy.js';

export interface Payload {
  headers: Record<string, string>;
  body: string;
}

interface PostOptions {
  token?: string;
  /** Names the proxy, if there is one. */
  env?: Env;
  timeoutMs?: number;
}

/** `detail` is made of our own words and status codes. Errors and replies may quote the URL or token, so none is shown. */
export interface PostResult {
  ok: boolean;
  detail: string;
}

/** `retryAfterMs` is present when another try may help: the least that the server asked us to wait. */
type Attempt = PostResult & { retryAfterMs?: number };

const DEADLINE_MS = 10_000;
const PAUSES_MS = [250, 1000];

export function jsonPayload(body: unknown): Payload {
  return { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

export function postJson(url: string, body: unknown, options?: PostOptions): Promise<PostResult> {
  return post(url, jsonPayload(body), options);
}

/** Up to three tries within one deadline. Follows no redirect and never throws. */
export async function post(
  url: string,
  payload: Payload,
  { token, env = {}, timeoutMs = DEADLINE_MS }: PostOptions = {},
): Promise<PostResult> {
  if (!isHttpUrl(url)) return { ok: false, detail: 'The URL is not a valid http or https address.' };
  if (token && !/^[ -~]+$/.test(token)) return { ok: false, detail: 'The token must be one line of ASCII.' };

  const address = new URL(url);
  const headers = { ...payload.headers, ...authorization(address, token), 'user-agent': 'signalbox' };
  address.username = address.password = '';
  const fetcher = await fetcherFor(env).catch(() => null);
  if (!fetcher) return { ok: false, detail: 'HTTPS_PROXY or HTTP_PROXY is not a valid http or https address.' };
  const deadline = Date.now() + timeoutMs;
  const signal = AbortSignal.timeout(timeoutMs);
  const request: RequestInit = { method: 'POST', headers, body: payload.body, redirect: 'manual', signal };
  const send = (): Promise<Attempt> => attemptOf(fetcher(address, request), signal);

  let attempt = await send();
  for (const pauseMs of PAUSES_MS) {
    if (attempt.retryAfterMs === undefined) break;
    const waitMs = Math.max(pauseMs, attempt.retryAfterMs);
    if (Date.now() + waitMs >= deadline) break;
    await sleep(waitMs);
    attempt = await send();
  }
  return { ok: attempt.ok, detail: attempt.detail };
}

/** fetch refuses `user:password@` in a URL, so it travels as Basic authentication. */
function authorization({ username, password }: URL, token?: string): Record<string, string> {
  if (token) return { authorization: `Bearer ${token}` };
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}` };
}

async function fetcherFor(env: Env): Promise<Fetcher> {
  const setting = (name: string): string => env[name] || env[name.toUpperCase()] || '';
  const [http, https, except] = [setting('http_proxy'), setting('https_proxy'), setting('no_proxy')];
  if ((!http && !https) || except === '*') return fetch;
  return (await import('./proxy.js')).throughProxy(http, https, except);
}

async function attemptOf(answer: Promise<Response>, signal: AbortSignal): Promise<Attempt> {
  try {
    const response = await answer;
    await response.body?.cancel();
    return judge(response);
  } catch (error) {
    if (signal.aborted) return { ok: false, detail: 'The server did not answer in time.' };
    const code = codeOf((error as Error).cause) ?? 'network error';
    return { ok: false, detail: `The server could not be reached (${code}).`, retryAfterMs: 0 };
  }
}

function judge({ ok, status, headers }: Response): Attempt {
  const detail = `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (ok) return { ok, detail };
  if (status < 400) return { ok, detail: `${detail}. Redirects are not followed: use the final URL.` };
  if (status < 500 && status !== 408 && status !== 429)
    return { ok, detail: `${detail}. Check the URL and the token.` };
  return { ok, detail, retryAfterMs: Number(headers.get('retry-after')) * 1000 || 0 };
}
