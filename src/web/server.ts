import type { IncomingMessage, ServerResponse } from 'node:http';
import { Refusal } from '../system/errors.js';
import { hasBearerToken, isLocalRequest, listenOnLoopback, newToken, sameSecret, type Listening } from './guard.js';
import { sendOnChange, type Source } from './live.js';
import { loadPage, sendFailure, sendPage, sendRefusal, urlOf } from './respond.js';

const FOREIGN = new Refusal('not_local', 'Only this machine may ask.', 'Use the address that was printed.');
const NO_TOKEN = new Refusal(
  'unauthorized',
  'This address has no valid token.',
  'Open the whole address that `signalbox dashboard` printed. Each start has a new one.',
);
const NO_VIEW = new Refusal('not_found', 'There is no such view.', 'Go back to the overview.');

/** The views under `/api/`, by name. Each is given the request's parameters. */
export type Routes = Record<string, (parameter: (name: string) => string) => Source>;

export interface Site extends Listening {
  /** With the token. */
  url: string;
}

/** Serves the dashboard's page and its views: read-only, on loopback, to the holder of a new token. */
export async function serveViews(routes: Routes, port?: number): Promise<Site> {
  const token = newToken();
  const page = loadPage('dashboard');

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = urlOf(request);
    if (!url || !isLocalRequest(request)) return sendRefusal(response, 403, FOREIGN);
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return void response.writeHead(405, { allow: 'GET, HEAD' }).end();
    const parameter = (name: string): string => url.searchParams.get(name) ?? '';
    // The page holds no data. It asks for views, and shows the refusal if it gets one.
    if (url.pathname === '/') return sendPage(response, sameSecret(parameter('token'), token) ? 200 : 401, page);
    if (!hasBearerToken(request, token)) return sendRefusal(response, 401, NO_TOKEN);
    const route = Object.entries(routes).find(([name]) => url.pathname === `/api/${name}`)?.[1];
    if (!route) throw NO_VIEW;
    await sendOnChange(response, parameter('seen'), route(parameter));
  }

  const listening = await listenOnLoopback(
    (request, response) => void answer(request, response).catch((error) => sendFailure(response, error)),
    port,
  );
  return { ...listening, url: `${listening.origin}/?token=${token}` };
}
