import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListToolsResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { fabricateHistory } from '../support/history.js';
import { median, milliseconds } from '../support/numbers.js';
import { CLI, inScratch } from '../support/scratch.js';

const STARTS = 15;
const CALLS = 201;

async function secondsOf(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** Starts a stdio server and lists its tools. `listTools` would also time the client compiling their schemas. */
async function connect(client, { repo, env }) {
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'serve'], cwd: repo, env }));
  return client.request({ method: 'tools/list' }, ListToolsResultSchema);
}

const newClient = () => new Client({ name: 'bench', version: '1' });

export default function mcp({ sized, report }) {
  const count = sized(100_000);
  return inScratch({}, async (scratch) => {
    const job_id = await fabricateHistory(scratch, count);
    const [bare, starts] = [[], []];
    for (let round = 0; round < STARTS; round++) {
      const client = newClient();
      bare.push(scratch.run(process.execPath, ['-e', '0']).seconds);
      starts.push(await secondsOf(() => connect(client, scratch)));
      await client.close();
    }
    const title = `MCP, spawn to tools/list, ${milliseconds(median(starts))}`;
    report(`${title}: against node -e 0, ${milliseconds(median(bare))}`, median(starts) / median(bare), { most: 12 });

    const client = newClient();
    const listing = await connect(client, scratch);
    report('MCP, tools/list', Buffer.byteLength(JSON.stringify(listing)) / 1000, { most: 24, unit: ' KB' });
    for (const [name, args, most] of [
      ['get_job_status', { job_id }, 5],
      ['list_jobs', {}, 20],
    ]) {
      const call = async () => {
        const { isError, content } = await client.callTool({ name, arguments: args });
        if (isError) throw new Error(content[0].text);
      };
      const times = [];
      while (times.length < CALLS) times.push(await secondsOf(call));
      report(`MCP, a warm ${name} at ${count} jobs`, 1000 * median(times), { most, unit: ' ms' });
    }
    await client.close();
  });
}
