import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { CLI, waitFor } from '../support/sandbox.js';
import { CLIS, type CliName } from './harness/clis.js';
import type { Reply } from './harness/model.js';
import { createWorld, writeFiles, type World } from './harness/world.js';

const PROMPT = 'Have Signalbox write hello.txt.';
const MOST_REQUESTS = 8;

let world: World;

async function run(program: string, ...args: string[]): Promise<string> {
  const env = { ...world.env, GEMINI_CLI_TRUST_WORKSPACE: 'true' };
  return (await execa(program, args, { cwd: world.repo, env, extendEnv: false, stdin: 'ignore', timeout: 120_000 }))
    .stdout;
}
const signalbox = async (...args: string[]) => JSON.parse(await run('signalbox', ...args, '--json'));

/** Registers the server with the line that `init` offers. */
async function register(name: CliName): Promise<void> {
  world = await createWorld(name);
  symlinkSync(CLI, join(world.bin, 'signalbox'));
  await run('sh', '-c', (await signalbox('init')).register_command);
  const coder = { agent: 'command', command: 'echo hello > hello.txt' };
  writeFiles(world.repo, { '.signalbox/protocol.yml': JSON.stringify({ coder, delivery: 'merge' }) });
}

afterEach(async () => {
  await waitFor(async () => (await signalbox('status')).supervisor === null);
  await world.dispose();
});

test.each<[CliName, string[], string]>([
  ['claude', ['--allowedTools=mcp__signalbox', '-p'], 'mcp__signalbox__'],
  ['gemini', ['--approval-mode=yolo', '-p'], 'mcp_signalbox_'],
  ['opencode', ['run'], 'signalbox_'],
])('%s dispatches a task and follows it to the base branch', async (name, args, prefix) => {
  await register(name);
  // The model knows only what the CLI shows it of each reply.
  world.model.respond((messages): Reply => {
    const job_id = /j_[0-9a-z]{12}/.exec(messages)?.[0];
    if (/Landed on main|\\"landed\\":true/.test(messages)) return { say: `${job_id} has landed.` };
    if (world.model.requests.length > MOST_REQUESTS) return { say: 'Giving up.' };
    if (job_id) return { tool: `${prefix}watch_job`, input: { job_id } };
    return {
      tool: `${prefix}dispatch_task`,
      input: { task_spec: 'Write hello.txt', checks: ['file-exists: hello.txt'] },
    };
  });
  const said = await run(name, `--model=${CLIS[name].model}`, ...args, PROMPT);

  const { jobs } = await signalbox('job', 'list');
  expect(jobs).toMatchObject([{ status: 'completed' }]);
  expect(said).toContain(`${jobs[0].job_id} has landed.`);
  expect(readFileSync(join(world.repo, 'hello.txt'), 'utf8')).toBe('hello\n');
});

// Codex calls MCP tools through a namespace, which the scripted model cannot send. Resources need none.
test('codex connects and reads a resource', async () => {
  await register('codex');
  const input = { server: 'signalbox', uri: 'signalbox://outcomes' };
  world.model.script({ tool: 'read_mcp_resource', input }, { say: 'Read.' });
  await run('codex', 'exec', `--model=${CLIS.codex.model}`, '-c', 'mcp_servers.signalbox.required=true', PROMPT);
  expect(world.model.requests.at(-1)).toContain('blocker_not_overridable');
});
