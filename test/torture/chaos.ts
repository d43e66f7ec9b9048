import { readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isOutOfSpace } from '../../src/system/errors.js';
import { unlessMissing } from '../../src/system/files.js';
import { signal } from '../../src/system/process-identity.js';
import { killAll, processesOf, type Process } from '../support/processes.js';
import type { Sandbox } from '../support/sandbox.js';
import type { Dice } from './dice.js';

export type Blow = 'supervisor' | 'command' | 'wrapper' | 'reboot' | 'full disk';

const BALLAST = join(tmpdir(), 'ballast');

/** Waits a moment for a victim, since most live only briefly. */
async function prey(box: Sandbox, dice: Dice, wanted: (each: Process) => boolean): Promise<Process | undefined> {
  for (let look = 0; look < 50; look++, await sleep(5)) {
    const found = processesOf(box).filter(wanted);
    if (found.length > 0) return dice.pick(found);
  }
}

async function kill(box: Sandbox, dice: Dice, role: Process['role']): Promise<boolean> {
  const victim = await prey(box, dice, (each) => each.role === role);
  // A wrapper dies alone or with all that it runs.
  if (victim) signal(role === 'wrapper' && dice.chance(0.5) ? -victim.pid : victim.pid, 'SIGKILL');
  return victim !== undefined;
}

/** A power cut also loses what was never synced: here, the content of some files that children left. */
async function reboot(box: Sandbox, dice: Dice): Promise<boolean> {
  // The worst moment is in the middle of a git command.
  if (!(await prey(box, dice, ({ role }) => role === 'git'))) return false;
  do killAll(box);
  while (processesOf(box).length > 0);
  const run = join(box.stateDir, 'run');
  for (const entry of unlessMissing(() => readdirSync(run, { recursive: true, withFileTypes: true })) ?? []) {
    if (entry.isFile() && dice.chance(0.2)) truncateSync(join(entry.parentPath, entry.name));
  }
  return true;
}

async function fillDisk(dice: Dice): Promise<boolean> {
  const megabyte = Buffer.alloc(1024 * 1024);
  // What others free meanwhile is taken too.
  for (const until = Date.now() + dice.between(50, 800); Date.now() < until; await sleep(50)) {
    try {
      for (;;) writeFileSync(BALLAST, megabyte, { flag: 'a' });
    } catch (error) {
      if (!isOutOfSpace(error)) throw error;
    }
  }
  rmSync(BALLAST);
  return true;
}

/** Deals blows at random moments until it has dealt `most` or the signal aborts. */
export async function rage(
  box: Sandbox,
  dice: Dice,
  { kinds, most, until }: { kinds: Blow[]; most: number; until: AbortSignal },
  onBlow: (blow: Blow) => void,
): Promise<void> {
  const longestPause = dice.pick([400, 1000, 2000])!;
  for (let dealt = 0; dealt < most;) {
    await sleep(dice.between(20, longestPause));
    if (until.aborted) return;
    // Each kind has a turn first, so that even a short run meets them all.
    const blow = kinds[dealt] ?? dice.pick(kinds)!;
    const struck = await (blow === 'reboot'
      ? reboot(box, dice)
      : blow === 'full disk'
        ? fillDisk(dice)
        : kill(box, dice, blow));
    if (!struck) continue;
    dealt++;
    onBlow(blow);
  }
}
