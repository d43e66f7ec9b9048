import { resolve } from 'node:path';
import { boolean, integer, option, string } from '@oclif/core/flags';
import { serve } from '../mcp/serve.js';
import { openContext } from '../operations/context.js';
import { SignalboxCommand, usageError, type Answer } from './cli/command.js';
import { setupFlags } from './cli/flags.js';
import { lines } from './print/words.js';

export default class Serve extends SignalboxCommand {
  static override summary = 'Serve the MCP tools with which an agent runs tasks, plans and queues.';
  static override description =
    'The HTTP transports listen on 127.0.0.1 and need the bearer token that is printed; SIGNALBOX_MCP_TOKEN sets it. ' +
    'Jobs carry on when the server ends.';
  static override examples = ['signalbox serve', 'signalbox serve --transport streamable-http --port 8700 --tunnel'];
  static override flags = {
    transport: option({
      options: ['stdio', 'streamable-http', 'sse'] as const,
      description: 'How clients connect (stdio).',
    })(),
    port: integer({ description: 'The port of an HTTP transport (a free one).', min: 0, max: 65535, helpValue: 'N' }),
    tunnel: boolean({ description: 'Put the watch pages, and nothing else, on the internet with cloudflared.' }),
    mode: setupFlags.mode,
    repo: string({ description: 'The repository to serve (the current one).', helpValue: 'DIR' }),
  };

  async run(): Promise<Answer | null> {
    const { transport = 'stdio', port, tunnel, mode, repo = '.' } = (await this.parse(Serve)).flags;
    if (transport === 'stdio' && port !== undefined)
      throw usageError('--port needs --transport streamable-http or sse.');
    const context = openContext(resolve(repo), { by: 'orchestrator', via: 'mcp', env: process.env });
    // Relative paths start at the repository's root: a client does not know where the server was started.
    const view = await serve({ ...context, cwd: context.repository.root }, { transport, port, tunnel, mode });
    if (!view && process.stdin.isTTY) console.error('Waiting for an MCP client on standard input. Ctrl-C ends it.');
    if (!view) return null;
    const text = (): string =>
      lines(
        `✓ Serving MCP (${view.transport}) at ${view.url}`,
        `  Authorization: Bearer ${view.token}`,
        `  Watch links start with ${view.watch_origin}`,
      );
    return { view, text };
  }
}
