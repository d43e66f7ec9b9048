// npm run bench -- [workload…] [--seed N] [--scale X]
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { report } from './support/numbers.js';
import dashboard from './workloads/dashboard.js';
import history from './workloads/history.js';
import independent from './workloads/independent.js';
import instant, { large } from './workloads/instant.js';
import layers from './workloads/layers.js';
import mcp from './workloads/mcp.js';
import memory from './workloads/memory.js';
import train from './workloads/train.js';

const WORKLOADS = { independent, layers, instant, large, train, history, mcp, memory, dashboard };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' }, scale: { type: 'string', default: '1' } },
});
const unknown = positionals.find((name) => !Object.hasOwn(WORKLOADS, name));
if (unknown) {
  console.error(`There is no workload ${unknown}. Choose from: ${Object.keys(WORKLOADS).join(', ')}.`);
  process.exit(64);
}

const sized = (count) => Math.max(1, Math.round(count * Number(values.scale)));
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node.js ${process.version}, seed ${values.seed}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(WORKLOADS))
  await WORKLOADS[name]({ seed: values.seed, sized, report });
