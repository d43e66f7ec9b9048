import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from '../system/digest.js';
import { sendJson } from './respond.js';

/** How long a request is held. It is shorter than the time after which proxies give up. */
const HOLD_MS = 25_000;
const LOOK_MS = 100;
const WAKE_MS = 2000;

export interface Live<View> {
  /** Sent back as `seen`, to wait for the next change. */
  version: string;
  /** The server's clock, for elapsed times. */
  now: number;
  view: View;
}

export interface Source<View = unknown> {
  read: () => View | Promise<View>;
  /** For a view that is costly to read: something cheap that changes whenever it may have. */
  stamp?: () => string;
  /** Called now and then while a page waits, to restart a supervisor that has died. */
  wake?: () => void;
}

// Ignores `duration_ms`, or a running job would count as changed at every look. The page counts the time itself.
const versionOf = (view: unknown): string =>
  digest(JSON.stringify(view, (key, value: unknown) => (key === 'duration_ms' ? undefined : value)));

/**
 * Holds a request until its view differs from the version that the page has seen, then sends the view.
 * Unlike an event stream, this passes through tunnels that buffer. It reads the disk, so it outlives any supervisor.
 */
export async function sendOnChange(
  response: ServerResponse,
  seen: string | null,
  { read, stamp, wake }: Source,
  holdMs = HOLD_MS,
): Promise<void> {
  const until = Date.now() + Math.min(holdMs, HOLD_MS);
  let lastStamp: string | undefined;
  let wakeAt = Date.now() + WAKE_MS / 2;
  while (!response.destroyed) {
    const overdue = Date.now() >= until;
    const newStamp = stamp?.();
    if (overdue || !stamp || newStamp !== lastStamp) {
      lastStamp = newStamp;
      const view = await read();
      const version = versionOf(view);
      if (overdue || version !== seen) return sendJson(response, 200, { version, now: Date.now(), view });
    }
    if (Date.now() >= wakeAt) {
      wake?.();
      wakeAt = Date.now() + WAKE_MS;
    }
    await sleep(LOOK_MS);
  }
}
