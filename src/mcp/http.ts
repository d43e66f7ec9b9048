import { randomUUID } from 'node:crypto';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { Refusal } from '../system/errors.js';
import { hasBearerToken, isLocalRequest } from '../web/guard.js';
import { sendFailure, sendRefusal, urlOf } from '../web/respond.js';
import { newConnection } from './connection.js';
import type { Settings } from './tool.js';

export const ENDPOINTS = { 'streamable-http': '/mcp', sse: '/sse' };
export type HttpTransport = keyof typeof ENDPOINTS;

const MESSAGES = '/messages';
/** Clients often leave without a word. Past this many, the one that has been quiet longest is closed. */
const MOST_SESSIONS = 200;
/** Clients drop an event stream that has been silent for some minutes, and the session with it. */
const HEARTBEAT_MS = 30_000;

const FOREIGN = new Refusal('forbidden', 'The Host or Origin is not this machine.', 'Connect to 127.0.0.1.');
const NO_TOKEN = new Refusal(
  'unauthorized',
  'The bearer token is missing or wrong.',
  'Send the Authorization header that `signalbox serve` printed.',
);
const NO_SESSION = new Refusal('session_not_found', 'This session has ended.', 'Connect again; jobs are unaffected.');

/** Answers the requests of one HTTP transport, from this machine and with the token only. */
export function mcpListener(kind: HttpTransport, token: string, settings: Settings): RequestListener {
  const sessions = new Map<string, Transport>();

  function keep(id: string, transport: Transport): void {
    sessions.delete(id);
    sessions.set(id, transport);
    if (sessions.size > MOST_SESSIONS) void sessions.values().next().value?.close();
  }

  async function connect(transport: Transport): Promise<void> {
    transport.onclose = () => void sessions.delete(transport.sessionId ?? '');
    await newConnection(settings).connect(transport);
  }

  async function open(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (kind === 'sse') {
      const stream = new SSEServerTransport(MESSAGES, response);
      keep(stream.sessionId, stream);
      const beat = setInterval(() => response.writableEnded || response.write(':\n\n'), HEARTBEAT_MS);
      response.on('close', () => clearInterval(beat));
      return connect(stream);
    }
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => keep(id, transport),
    });
    await connect(transport);
    await transport.handleRequest(request, response);
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isLocalRequest(request)) return sendRefusal(response, 403, FOREIGN);
    if (!hasBearerToken(request, token))
      return sendRefusal(response.setHeader('www-authenticate', 'Bearer'), 401, NO_TOKEN);
    const url = urlOf(request);
    const opens = kind === 'sse' ? request.method === 'GET' : !request.headers['mcp-session-id'];
    if (url?.pathname !== (kind === 'sse' && !opens ? MESSAGES : ENDPOINTS[kind]))
      throw new Refusal('not_found', 'There is nothing here.', `Connect to ${ENDPOINTS[kind]} with ${kind}.`);
    if (opens) return open(request, response);

    const id = String(request.headers['mcp-session-id'] ?? url.searchParams.get('sessionId'));
    const transport = sessions.get(id);
    if (!transport) throw NO_SESSION;
    keep(id, transport);
    if (transport instanceof SSEServerTransport) await transport.handlePostMessage(request, response);
    else await (transport as StreamableHTTPServerTransport).handleRequest(request, response);
  }

  return (request, response) =>
    void route(request, response).catch((error: unknown) =>
      response.headersSent ? response.end() : sendFailure(response, error),
    );
}
