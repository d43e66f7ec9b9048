import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { isInstallReplaced } from '../../system/build.js';

/** `npm install --global` from git removes the old files first, and only then fetches and builds the new ones. */
const LONGEST_INSTALL_MS = 5 * 60_000;
const CHECK_EVERY_MS = 500;
const CHECK_TIMEOUT_MS = 10_000;

/** The installed program, which after an upgrade is of another build than this process. */
export const supervisorProgram = (): string => fileURLToPath(new URL('./supervisor.js', import.meta.url));

/** With `--wake` and a folder that has no work, the program loads its code and its native file lock, and exits. */
function programLoads(): boolean {
  const { NODE_OPTIONS, ...env } = process.env;
  const options = { cwd: '/', env, stdio: 'ignore', timeout: CHECK_TIMEOUT_MS } as const;
  return spawnSync(process.execPath, [supervisorProgram(), '/nonexistent', '--wake'], options).status === 0;
}

let failing: { since: number; checkedAt: number } | null = null;

/**
 * Whether an upgrade seems to be under way: the files that this process started from are gone, and the new ones do not
 * load yet. The caller should then wait, and not count a supervisor's failure to start.
 */
export function isInstalling(): boolean {
  if (!isInstallReplaced()) return false;
  // A failure that was last seen long ago belongs to an earlier upgrade.
  if (failing && performance.now() - failing.checkedAt > LONGEST_INSTALL_MS) failing = null;
  if (!failing || performance.now() - failing.checkedAt >= CHECK_EVERY_MS)
    failing = programLoads() ? null : { since: failing?.since ?? performance.now(), checkedAt: performance.now() };
  return failing !== null && performance.now() - failing.since < LONGEST_INSTALL_MS;
}
