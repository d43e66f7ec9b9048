import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { CLI, waitFor } from '../support/sandbox.js';
import { CLI_NAMES, CLIS, type CliName } from './harness/clis.js';
import type { Reply } from './harness/model.js';
import { createWorld, type World, writeFiles } from './harness/world.js';

const PROMPT = 'Have Signalbox write hello.txt.';

/** How each CLI runs unattended with the user's MCP servers, and what it calls their tools. */
const ORCHESTRATORS: Record<CliName, { args: string[]; prefix: string }> = {
  claude: { args: ['--allowedTools=mcp__signalbox', '-p'], prefix: 'mcp__signalbox__' },
  codex: { args: ['exec', '-c', 'mcp_servers.signalbox.default_tools_approval_mode="approve"', '-c', 'mcp_servers.signalbox.required=true'], prefix: 'mcp__signalbox__' },
  gemini: { args: ['--approval-mode=yolo', '-p'], prefix: 'mcp_signalbox_' },
  opencode: { args: ['run'], prefix: 'signalbox_' },
};

let world: World;
afterEach(async () => {
  await waitFor(async () => (await execa('signalbox', ['status', '--json'], options())).stdout.includes('"supervisor":null'));
  await world.dispose();
});

const options = () =>
  ({ cwd: world.repo, env: { ...world.env, GEMINI_CLI_TRUST_WORKSPACE: 'true' }, extendEnv: false, stdin: 'ignore', timeout: 120_000 }) as const;

test.each(CLI_NAMES)('%s, registered with the line from init, dispatches a task and follows it', async (name) => {
  world = await createWorld(name);
  symlinkSync(CLI, join(world.bin, 'signalbox'));
  const { register_command } = JSON.parse((await execa('signalbox', ['init', '--json'], options())).stdout);
  await execa('sh', ['-c', register_command], options());
  const coder = { agent: 'command', command: 'echo hello > hello.txt' };
  writeFiles(world.repo, { '.signalbox/protocol.yml': JSON.stringify({ coder, delivery: 'merge' }) });

  // The model knows only what the CLI shows it of each reply.
  const { args, prefix } = ORCHESTRATORS[name];
  world.model.respond((messages): Reply => {
    const job_id = /j_[0-9a-z]{12}/.exec(messages)?.[0];
    if (/Landed on main|\\"landed\\":true/.test(messages)) return { say: `${job_id} has landed.` };
    if (world.model.requests.length > 8) return { say: 'Giving up.' };
    if (job_id) return { tool: `${prefix}watch_job`, input: { job_id } };
    return { tool: `${prefix}dispatch_task`, input: { task_spec: 'Write hello.txt', checks: ['file-exists: hello.txt'] } };
  });
  const { stdout, stderr } = await execa(name, [`--model=${CLIS[name].model}`, ...args, PROMPT], options());
  if (!/has landed/.test(stdout)) console.log(stderr.slice(-1500), world.model.requests.at(-1)?.slice(-1500));

  const { jobs } = JSON.parse((await execa('signalbox', ['job', 'list', '--json'], options())).stdout);
  expect(jobs).toMatchObject([{ status: 'completed' }]);
  expect(stdout).toContain(`${jobs[0].job_id} has landed.`);
  expect(readFileSync(join(world.repo, 'hello.txt'), 'utf8')).toBe('hello\n');
});
