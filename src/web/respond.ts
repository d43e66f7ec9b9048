import { createHash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { packedText } from '../system/build.js';
import { messageOf, Refusal } from '../system/errors.js';

const HEADERS = { 'cache-control': 'no-store', 'referrer-policy': 'no-referrer', 'x-content-type-options': 'nosniff' };

/** Null for a target that is no URL. */
export function urlOf({ url = '' }: IncomingMessage): URL | null {
  return URL.canParse(url, 'http://localhost') ? new URL(url, 'http://localhost') : null;
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { ...HEADERS, 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export function sendRefusal(response: ServerResponse, status: number, { code, message, hint }: Refusal): void {
  sendJson(response, status, { error: { code, message, hint } });
}

export function sendFailure(response: ServerResponse, error: unknown): void {
  if (error instanceof Refusal) sendRefusal(response, 404, error);
  else sendRefusal(response, 500, new Refusal('internal_error', messageOf(error), 'This is a bug in Signalbox.'));
}

export interface Page {
  html: string;
  /** Lets the page's own script run, and nothing else. */
  policy: string;
}

/** One of the built pages, with everything that it needs inside it. */
export function loadPage(name: 'watch' | 'panel' | 'dashboard'): Page {
  const [script, style] = [packedText(`./web/${name}.js`), packedText(`./web/${name}.css`)];
  const html = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>Signalbox</title><link rel="icon" href="data:,"><style>${style}</style></head>
<body><div id="app"></div><noscript>This page needs JavaScript.</noscript><script>${script}</script></body></html>`;
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    "style-src 'unsafe-inline'",
    'img-src data:',
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  return { html, policy: policy.join('; ') };
}

export function sendPage(response: ServerResponse, status: number, { html, policy }: Page): void {
  const headers = { ...HEADERS, 'content-type': 'text/html; charset=utf-8', 'content-security-policy': policy };
  response.writeHead(status, headers).end(html);
}
