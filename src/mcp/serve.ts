import { setMaxListeners } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Context } from '../operations/context.js';
import { listenOnLoopback } from '../web/guard.js';
import { watchLinks } from '../web/watch.js';
import { newConnection } from './connection.js';
import { bearerToken, linkSeconds, publicBase } from './environment.js';
import type { HttpTransport } from './http.js';
import type { Settings } from './tool.js';

export interface ServeOptions {
  transport: 'stdio' | HttpTransport;
  port?: number;
  tunnel?: boolean;
  mode?: string;
}

export interface Serving {
  transport: HttpTransport;
  url: string;
  port: number;
  token: string;
  /** Where watch links start. */
  watch_origin: string | null;
}

async function start(context: Context, options: ServeOptions, closing: AbortController): Promise<Serving | null> {
  const { transport, port, tunnel, mode } = options;
  const { repository, sender } = context;
  if (mode !== undefined) (await import('../config/load.js')).loadProtocol(repository.root, mode);
  const links = watchLinks({ repository, ttlSeconds: linkSeconds(sender.env) });
  const base = publicBase(sender.env);
  const tunnelOrigin = tunnel ? await (await import('./tunnel.js')).openTunnel(links, closing.signal) : null;
  let ownOrigin: string | null = null;
  const origin = (): string | null => tunnelOrigin?.() ?? ownOrigin;
  const settings: Settings = {
    context,
    mode,
    closing: closing.signal,
    watchUrl: (jobId) => origin()?.concat(links.pathFor(jobId)) ?? null,
  };

  if (transport === 'stdio') {
    // When the input ends, calls under way are still answered, and then the process exits.
    process.stdin.once('end', () => closing.abort());
    closing.signal.addEventListener('abort', () => process.stdin.destroy());
    const server = newConnection(settings);
    server.onclose = () => closing.abort();
    server.onerror = ({ message }) => console.error(`signalbox: ${message.slice(0, 500)}`);
    await server.connect(new StdioServerTransport());
    return null;
  }

  const { ENDPOINTS, mcpListener } = await import('./http.js');
  const token = bearerToken(context);
  const mcp = mcpListener(transport, token, settings);
  const listening = await listenOnLoopback((request, response) => {
    if (!links.handle(request, response)) mcp(request, response);
  }, port);
  closing.signal.addEventListener('abort', () => void listening.close());
  ownOrigin = base ?? listening.origin;
  const url = listening.origin + ENDPOINTS[transport];
  return { transport, url, port: listening.port, token, watch_origin: origin() };
}

/** Serves until a signal comes or, on stdio, the input ends; jobs carry on. Gives where it listens, if it does. */
export async function serve(context: Context, options: ServeOptions): Promise<Serving | null> {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => closing.abort());
  try {
    return await start(context, options, closing);
  } catch (error) {
    closing.abort();
    throw error;
  }
}
