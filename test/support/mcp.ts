import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { waitFor, type RunOptions, type Sandbox } from './sandbox.js';

export const TRANSPORTS = ['stdio', 'streamable-http', 'sse'] as const;
export const MOST_REPLY_BYTES = 20_000;

export interface ServeOptions extends RunOptions {
  transport?: (typeof TRANSPORTS)[number];
  args?: string[];
}

/** Starts an HTTP server, which the sandbox ends, and gives what it printed. */
export async function listen(
  box: Sandbox,
  { transport = 'streamable-http', args = [], ...options }: ServeOptions = {},
) {
  const started = box.start(['serve', '--json', '--transport', transport, ...args], options);
  await waitFor(() => started.output.stdout.endsWith('\n'), 'the server to listen');
  return { ...started, ...(JSON.parse(started.output.stdout) as { url: string; token: string; port: number }) };
}

/** The SDK's client, as an orchestrator uses it. Every reply is checked against its schema and the size limit. */
export class Orchestrator {
  readonly client = new Client({ name: 'test', version: '1' });

  async connect(box: Sandbox, options: ServeOptions = {}): Promise<this> {
    const { transport = 'stdio', args = [], cwd = box.repo, env } = options;
    if (transport === 'stdio') {
      const server = { command: process.execPath, args: [box.cli, 'serve', ...args], cwd, env: { ...box.env, ...env } };
      await this.client.connect(new StdioClientTransport({ ...server, stderr: 'ignore' }));
    } else {
      const { url, token } = await listen(box, options);
      const Transport = transport === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
      const requestInit = { headers: { authorization: `Bearer ${token}` } };
      await this.client.connect(new Transport(new URL(url), { requestInit }));
    }
    await this.client.listTools();
    return this;
  }

  /** The view or the refusal, with the reply's text as `said`. */
  async ask(name: string, args: object = {}, options?: RequestOptions): Promise<any> {
    const reply: any = await this.client.callTool({ name, arguments: { ...args } }, undefined, options);
    const bytes = Buffer.byteLength(JSON.stringify(reply));
    if (bytes > MOST_REPLY_BYTES) throw new Error(`${name} gave ${bytes} bytes.`);
    if (Boolean(reply.isError) === reply.structuredContent.ok) throw new Error(`${name}: isError and ok disagree.`);
    return { ...reply.structuredContent, said: reply.content[0].text };
  }

  /** The view. A refusal fails the test. */
  async call(name: string, args: object = {}, options?: RequestOptions): Promise<any> {
    const view = await this.ask(name, args, options);
    if (!view.ok) throw new Error(`${name}: ${view.said}`);
    return view;
  }

  /** Starts a job and watches it to its end. */
  async finish(name: string, args: object): Promise<any> {
    let job = await this.call(name, args);
    do job = await this.call('watch_job', { job_id: job.job_id });
    while (job.exit_code === null);
    return job;
  }
}

/** Gives a maker of connected clients that are closed by the hook given, such as `afterEach`. */
export function orchestrators(after: (cleanup: () => Promise<void>) => void) {
  const made: Orchestrator[] = [];
  after(async () => void (await Promise.all(made.splice(0).map(({ client }) => client.close()))));
  return (box: Sandbox, options?: ServeOptions): Promise<Orchestrator> => {
    const orchestrator = new Orchestrator();
    made.push(orchestrator);
    return orchestrator.connect(box, options);
  };
}
