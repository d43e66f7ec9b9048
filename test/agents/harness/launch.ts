import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { AgentRequest } from '../../../src/agents/agent.js';
import { agentFor } from '../../../src/agents/index.js';
import { CLIS, type CliName } from './clis.js';
import { writeFiles, type World } from './world.js';

const DEADLINE = 150_000;

interface Options {
  prompt: string;
  role?: AgentRequest['role'];
  schema?: object;
  /** With RECORD=1, the output is saved under this name in transcripts/. */
  transcript?: string;
}

/** Runs a pinned CLI as its adapter says, and stops it when its reader gives up. */
export async function launch(world: World, name: CliName, options: Options) {
  const request: AgentRequest = {
    role: options.role ?? 'coder',
    settings: { agent: name },
    executable: join(world.bin, name),
    model: CLIS[name].model,
    cwd: world.worktree,
    scratch: world.scratch,
    env: world.env,
    schema: options.schema,
  };
  const { argv, env, files, escape } = agentFor(name).launch(request);
  const reader = agentFor(name).reader(request);
  writeFiles(world.scratch, files);

  const [program, ...args] = argv;
  const started = Date.now();
  const child = spawn(program!, args, { cwd: request.cwd, env: { ...world.env, ...env }, detached: true });
  let stopped = false;
  const stop = () => {
    stopped = true;
    try {
      process.kill(-child.pid!, 'SIGKILL');
    } catch {
      // Nothing is left of its process group.
    }
  };
  const deadline = setTimeout(stop, DEADLINE);
  const lines: [string, string][] = [];
  const steps: string[] = [];
  for (const stream of ['stdout', 'stderr'] as const) {
    createInterface(child[stream]).on('line', (line) => {
      lines.push([stream, line]);
      steps.push(...reader.read(stream, line));
      if (reader.progress === 'hopeless') stop();
    });
  }
  child.stdin.end(escape?.(options.prompt) ?? options.prompt);
  const [status] = await once(child, 'close');
  const code: number | null = stopped ? null : status;
  clearTimeout(deadline);
  stop();

  if (process.env.RECORD && options.transcript) {
    const record = `${JSON.stringify({ code, lines }, null, 1)}\n`
      .replaceAll(world.root, '/world')
      .replaceAll(world.root.replaceAll('/', '-'), '-world')
      .replaceAll(/\/tmp\/cc-socks\/\d+/g, '/world/socket')
      .replaceAll(process.cwd(), '/signalbox');
    writeFileSync(new URL(`../transcripts/${name}-${options.transcript}.json`, import.meta.url), record);
  }
  const result = reader.finish({ code, durationMs: Date.now() - started, now: Date.now() });
  return { ...result, steps, progress: reader.progress };
}
