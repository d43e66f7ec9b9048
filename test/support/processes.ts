import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { needsSupervisor } from '../../src/supervisor/process/discovery.js';
import { listFolder } from '../../src/system/files.js';
import { signal } from '../../src/system/process-identity.js';
import type { Sandbox } from './sandbox.js';

export interface Process {
  pid: number;
  role: 'supervisor' | 'command' | 'wrapper' | 'git' | 'other';
  line: string;
}

const supervisorOf = (box: Sandbox): string => join(dirname(box.cli), 'supervisor.js');

function read(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** The processes of one sandbox and of no other: all that it starts inherit its own home folder. */
export function processesOf(box: Sandbox): Process[] {
  return listFolder('/proc').flatMap((pid): Process[] => {
    if (!/^\d+$/.test(pid) || !`\0${read(pid, 'environ')}`.includes(`\0HOME=${box.home}\0`)) return [];
    const argv = read(pid, 'cmdline').split('\0');
    const [, parent = '', group] = read(pid, 'stat').split(') ').at(-1)!.split(' ');
    // Until it has started its own program, a child looks like its parent.
    const isFork = read(parent, 'cmdline') === argv.join('\0');
    const isWrapper = argv[3] === 'signalbox-child' && group === pid;
    const isSupervisor = argv[0] === process.execPath && argv.includes(supervisorOf(box)) && !argv.includes('--wake');
    const roles = {
      other: isFork,
      supervisor: isSupervisor,
      command: argv[1] === box.cli,
      wrapper: isWrapper,
      git: argv[0] === 'git',
    };
    const role = (Object.entries(roles).find(([, is]) => is)?.[0] ?? 'other') as Process['role'];
    return [{ pid: Number(pid), role, line: argv.join(' ').replace(/\s+/g, ' ').slice(-300) }];
  });
}

/** Ends them all in the same instant, as far as any of them can tell. */
export function killAll(box: Sandbox): void {
  const stopped = new Set<number>();
  for (let before = -1; stopped.size > before;) {
    before = stopped.size;
    for (const { pid } of processesOf(box)) {
      signal(pid, 'SIGSTOP');
      stopped.add(pid);
    }
  }
  for (const pid of stopped) signal(pid, 'SIGKILL');
}

/** Does what any command does first, only more often than a follower would, so that little time goes in waiting. */
export async function keepWaking(box: Sandbox, until: AbortSignal): Promise<void> {
  while (!until.aborted) {
    await sleep(30);
    if (!needsSupervisor(box.stateDir) || processesOf(box).some(({ role }) => role === 'supervisor')) continue;
    const waker = spawn(process.execPath, [supervisorOf(box), dirname(box.stateDir), '--wake'], {
      env: box.env,
      stdio: 'ignore',
    });
    await new Promise((resolve) => waker.on('exit', resolve));
  }
}
