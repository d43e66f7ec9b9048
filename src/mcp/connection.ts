import { randomUUID } from 'node:crypto';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type CallToolResult,
  type ServerNotification,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { Sender } from '../submission/sender.js';
import { useShortNames } from '../operations/short-names.js';
import { wakeSupervisor } from '../supervisor/process/discovery.js';
import { build } from '../system/build.js';
import { digest } from '../system/digest.js';
import { Refusal } from '../system/errors.js';
import { listed } from './listing.js';
import { answer, refusal } from './reply.js';
import { offerResources } from './resources.js';
import type { Call, Settings, Tool } from './tool.js';
import { INSTRUCTIONS, TOOLS } from './tools/index.js';

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** A call that is repeated within this time counts as a resend. After it, the same call starts new work. */
const RESEND_MS = 5 * 60_000;

function parseArguments({ name, input }: Tool, given: object): Record<string, unknown> {
  // Some models write null for every argument that they do not use.
  const used = Object.entries(given).filter(([, value]) => value !== null);
  const parsed = input.safeParse(Object.fromEntries(used));
  if (parsed.success) return parsed.data;
  const takes = Object.keys(input.shape).join(', ') || 'no arguments';
  throw new Refusal('usage', z.prettifyError(parsed.error), `${name} takes ${takes}.`);
}

function progressOf({ _meta, sendNotification }: Extra): Call['progress'] {
  const progressToken = _meta?.progressToken;
  let progress = 0;
  return (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // A client that has left is noticed through the call's signal.
    sendNotification({ method: 'notifications/progress', params }).catch(() => undefined);
  };
}

/** The server for one client. Its jobs share a session. */
export function newConnection({ closing, ...settings }: Settings): Server {
  const session = `mcp-${randomUUID().slice(0, 13)}`;
  const context = { ...settings.context, sender: { ...settings.context.sender, session } };
  const told: Call['told'] = new Map();
  /** The keys of calls that the client gave up on, so that sending one again starts no second job. */
  const unanswered = new Map<string, string>();

  function idempotencyOf(tool: Tool, args: Record<string, unknown>, signal: AbortSignal): Sender['idempotency'] {
    const { idempotency_key: given, wait, ...rest } = args;
    const asked = digest([tool.name, rest, settings.mode ?? null]);
    if (typeof given === 'string') return { key: given, asked };
    const key = unanswered.get(asked) ?? randomUUID();
    unanswered.delete(asked);
    const remember = (): void => {
      unanswered.set(asked, key);
      setTimeout(() => unanswered.delete(asked), RESEND_MS).unref();
    };
    // Not with `wait`: there a client gives up on the plan's end, not its start, and may edit
    // the plan and run it again.
    if (!wait) signal.addEventListener('abort', remember);
    return { key, asked };
  }

  async function call(tool: Tool, given: object, extra: Extra): Promise<CallToolResult> {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    for (const signal of [closing, extra.signal]) signal.addEventListener('abort', end);
    if (closing.aborted) end();
    try {
      const args = parseArguments(tool, given);
      wakeSupervisor(context.repository.commonDir);
      const idempotency = 'idempotency_key' in tool.input.shape ? idempotencyOf(tool, args, extra.signal) : undefined;
      const view = await tool.run(args as never, {
        ...settings,
        context: { ...context, sender: { ...context.sender, idempotency } },
        operations: await import('./lazy-operations.js'),
        signal: ended.signal,
        progress: progressOf(extra),
        told,
      });
      await useShortNames(context, view);
      return answer(tool, args, view);
    } catch (error) {
      return refusal(tool.name, context, error);
    } finally {
      closing.removeEventListener('abort', end);
    }
  }

  const server = new Server(
    { name: 'signalbox', version: build().version },
    { capabilities: { tools: {}, resources: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: TOOLS.map(listed) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
    const tool = TOOLS.find(({ name }) => name === params.name);
    if (tool) return call(tool, params.arguments ?? {}, extra);
    const message = `There is no tool ${JSON.stringify(params.name.slice(0, 80))}. Only a person can authorize, land or abandon work.`;
    throw new McpError(ErrorCode.InvalidParams, message);
  });
  offerResources(server, context, settings.mode);
  return server;
}
