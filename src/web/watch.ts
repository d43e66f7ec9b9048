import { createHmac } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import type { Repository } from '../git/repository.js';
import type { Context } from '../operations/context.js';
import { commandLineUser } from '../submission/sender.js';
import { Refusal } from '../system/errors.js';
import { readText, replaceFile } from '../system/files.js';
import { newToken, sameSecret } from './guard.js';
import { sendOnChange } from './live.js';
import { loadPage, sendFailure, sendPage, sendRefusal, urlOf } from './respond.js';
import { watchSource } from './views/watch.js';

const LINK = /^\/watch\/([\w-]+)\/(\d{1,15})\.([\w-]+)$/;
const NEW_LINK = 'Ask for a new link with the watch_job tool.';
const INVALID = new Refusal('link_invalid', 'This link is not valid.', NEW_LINK);
const EXPIRED = new Refusal('link_expired', 'This link has expired.', NEW_LINK);
// Replaces the real error, which would show this machine's paths to whoever has the link.
const UNREADABLE = new Refusal('job_unreadable', 'This job cannot be read.', 'See `signalbox job status`.');

export interface WatchLinks {
  /** Signed, expiring, and good for that job only. */
  pathFor: (jobId: string) => string;
  /** Answers any request under `/watch/`, whatever its Host. False for all others, which it leaves alone. */
  handle: (request: IncomingMessage, response: ServerResponse) => boolean;
}

/** The key is kept with the repository's state, so that links outlive the server. Deleting it revokes them all. */
export function watchLinks({ repository, ttlSeconds }: { repository: Repository; ttlSeconds: number }): WatchLinks {
  const context: Context = { repository, cwd: repository.root, sender: commandLineUser(process.env) };
  const keyPath = join(repository.stateDir, 'watch.key');
  const sign = (key: string, jobId: string, expires: string): string =>
    createHmac('sha256', key).update(`${jobId}\n${expires}`).digest('base64url');

  function pathFor(jobId: string): string {
    let key = readText(keyPath);
    if (!key) replaceFile(keyPath, (key = newToken()));
    const expires = String(Math.ceil(Date.now() / 1000 + ttlSeconds));
    return `/watch/${jobId}/${expires}.${sign(key, jobId, expires)}`;
  }

  async function answer({ pathname, searchParams }: URL, response: ServerResponse): Promise<void> {
    const [, jobId = '', expires = '', signature = ''] = LINK.exec(pathname) ?? [];
    const key = readText(keyPath);
    const leftMs = Number(expires) * 1000 - Date.now();
    const refusal = !key || !sameSecret(signature, sign(key, jobId, expires)) ? INVALID : leftMs <= 0 ? EXPIRED : null;
    // The page holds no data. It asks for the view, and shows the refusal if it gets one.
    if (!searchParams.has('seen')) return sendPage(response, refusal ? 403 : 200, loadPage('watch'));
    if (refusal) return sendRefusal(response, 403, refusal);
    await sendOnChange(response, searchParams.get('seen'), watchSource(context, jobId), leftMs);
  }

  function handle(request: IncomingMessage, response: ServerResponse): boolean {
    const url = urlOf(request);
    if (!url?.pathname.startsWith('/watch/')) return false;
    if (request.method !== 'GET' && request.method !== 'HEAD') response.writeHead(405, { allow: 'GET, HEAD' }).end();
    else answer(url, response).catch(() => sendFailure(response, UNREADABLE));
    return true;
  }

  return { pathFor, handle };
}

/**
 * The watch page as an MCP Apps resource (`text/html;profile=mcp-app`). It shows the `structuredContent` of
 * `watch_job`: a job view with `recent_output`.
 */
export function watchPanelHtml(): string {
  return loadPage('panel').html;
}
