import { setTimeout as sleep } from 'node:timers/promises';
import type { Hint } from '../../machines/schemas.js';
import { codeOf, messageOf } from '../system/errors.js';
import { clip, plain } from '../system/text.js';
import type { HintOutcome } from './file-hints.js';

export type HttpHint = Extract<Hint, { kind: 'http' }>;

export interface HttpHintOptions {
  port: number;
  /** Milliseconds since the epoch. */
  deadline: number;
  signal: AbortSignal;
  appAlive: () => boolean;
}

const LARGEST_BODY_MB = 4;
const RETRY_MS = 50;
const NOT_LISTENING_YET = ['ECONNREFUSED', 'ECONNRESET', 'UND_ERR_SOCKET'];

/** Waits for the app to listen, then judges its first answer. Redirects are not followed. Rejects when cancelled. */
export async function checkHttpHint(hint: HttpHint, options: HttpHintOptions): Promise<HintOutcome> {
  const url = hint.url.replace(/\$SIGNALBOX_PORT\b|\$\{SIGNALBOX_PORT\}/g, String(options.port));
  const outcome = (passed: boolean, fact: string): HintOutcome => ({ passed, output: `${hint.method} ${url} ${fact}` });
  const timeout = AbortSignal.timeout(Math.min(Math.max(0, Math.ceil(options.deadline - Date.now())), 2 ** 31 - 1));
  const signal = AbortSignal.any([options.signal, timeout]);
  for (;;) {
    try {
      const response = await fetch(url, { method: hint.method, redirect: 'manual', signal });
      const statusHolds = response.status === hint.status;
      const body = await readBody(response, statusHolds ? (hint.contains ?? '') : null);
      if (statusHolds && body.includes(hint.contains ?? '')) return outcome(true, `answered ${response.status}`);
      const fault = statusHolds
        ? `without "${hint.contains}" in its first ${LARGEST_BODY_MB} MB`
        : `not ${hint.status}`;
      return outcome(false, `answered ${response.status}, ${fault}\n${clip(plain(body), 1000)}`);
    } catch (error) {
      options.signal.throwIfAborted();
      if (timeout.aborted) return outcome(false, 'gave no full answer before the deadline');
      const cause = (error as Error).cause ?? error;
      if (!NOT_LISTENING_YET.includes(codeOf(cause) ?? '')) return outcome(false, `failed: ${messageOf(cause)}`);
      if (!options.appAlive()) return outcome(false, 'gave no answer, and the app is not running');
    }
    await sleep(RETRY_MS);
  }
}

/** Reads until `wanted` turns up, since a stream may never end. With null, only the start is read. */
async function readBody(response: Response, wanted: string | null): Promise<string> {
  if (wanted === '' || response.body === null) {
    await response.body?.cancel();
    return '';
  }
  let body = '';
  let recent = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    body += chunk;
    if (wanted === null || body.length > LARGEST_BODY_MB * 2 ** 20) break;
    recent = recent.slice(-wanted.length) + chunk;
    if (recent.includes(wanted)) break;
  }
  return body;
}
