import { useEffect, useState } from 'preact/hooks';
import type { Live } from '../live.js';

const RETRY_MS = 1000;
const PAUSE_MS = 150;

export interface ServerError {
  code: string;
  message: string;
  hint: string;
}

export interface Feed<View> {
  view: View | null;
  problem: ServerError | null;
  /** The server does not answer, so the view may be stale. */
  offline: boolean;
}

let clockSkew = 0;

/** The time on the server. The browser's own clock may differ, as on a phone. */
const serverNow = (): number => Date.now() + clockSkew;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

interface Options<View> {
  token?: string;
  /** True for a view that will not change again, so that the page stops asking. */
  isFinal?: (view: View) => boolean;
}

async function follow<View>(
  url: string,
  { token, isFinal }: Options<View>,
  signal: AbortSignal,
  report: (change: Partial<Feed<View>>) => void,
): Promise<void> {
  const headers: HeadersInit = token ? { authorization: `Bearer ${token}` } : {};
  let seen = '';
  while (!signal.aborted) {
    try {
      const response = await fetch(`${url}${url.includes('?') ? '&' : '?'}seen=${seen}`, { headers, signal });
      const body = (await response.json()) as Live<View> | { error: ServerError };
      if ('error' in body) {
        report({ view: null, problem: body.error, offline: false });
        if (response.status === 401 || response.status === 403) return;
      } else {
        clockSkew = body.now - Date.now();
        if (body.version !== seen) report({ view: body.view, problem: null, offline: false });
        if (isFinal?.(body.view)) return;
        seen = body.version;
        await sleep(PAUSE_MS);
        continue;
      }
    } catch {
      if (!signal.aborted) report({ offline: true });
    }
    seen = '';
    await sleep(RETRY_MS);
  }
}

/** A view that stays current. A hidden tab gives up its connection, since a browser has only a few for each server. */
export function useLive<View>(url: string, options: Options<View> = {}): Feed<View> {
  const blank = { url, view: null, problem: null, offline: false };
  const [feed, setFeed] = useState<Feed<View> & { url: string }>(blank);
  useEffect(() => {
    let current = new AbortController();
    const report = (change: Partial<Feed<View>>): void =>
      setFeed((before) => ({ ...(before.url === url ? before : blank), ...change }));
    const restart = (): void => {
      current.abort();
      current = new AbortController();
      if (!document.hidden) void follow(url, options, current.signal, report);
    };
    restart();
    document.addEventListener('visibilitychange', restart);
    return () => {
      document.removeEventListener('visibilitychange', restart);
      current.abort();
    };
  }, [url, options.token]);
  return feed.url === url ? feed : blank;
}

/** The server's time, renewed every second while `ticking`. */
export function useNow(ticking = true): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => setTick(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return serverNow();
}
