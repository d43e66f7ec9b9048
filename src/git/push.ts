import { NON_INTERACTIVE } from '../system/environment.js';
import { FaultError, messageOf } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { clip } from '../system/text.js';
import { spawnGit } from './git.js';
import { GitReader } from './reader.js';

export interface Push {
  root: string;
  remote: string;
  branch: string;
  commit: string;
  env: Env;
  timeoutMs: number;
}

export interface Failure {
  ok: false;
  detail: string;
}

const LOCAL_READ = { timeoutMs: 30_000 };
const DETAIL_LENGTH = 4000;

/** Where git would push `base`, else `origin`, else the only remote. */
export async function findRemote(root: string, base: string, env: Env): Promise<string | null> {
  const git = new GitReader(root, env);
  const keys = [`branch.${base}.pushRemote`, 'remote.pushDefault', `branch.${base}.remote`];
  const [remotes, ...configured] = await Promise.all([
    git.run(['remote'], LOCAL_READ),
    ...keys.map((key) => git.run(['config', '--default', '', '--get', key], LOCAL_READ)),
  ]);
  const names = remotes.split('\n').filter(Boolean);
  const preferred = [...configured, 'origin'].find((name) => names.includes(name));
  return preferred ?? (names.length === 1 ? (names[0] ?? null) : null);
}

/** The URL that pushes to `remote` go to. It may hold credentials. */
export function pushUrl(root: string, remote: string, env: Env): Promise<string> {
  return new GitReader(root, env).run(['remote', 'get-url', '--push', '--', remote], LOCAL_READ);
}

/** Moves the remote's branch to exactly `commit`, by fast-forward only. Pushing it again changes nothing. */
export async function pushBranch(push: Push): Promise<{ ok: true } | Failure> {
  const { root, remote, branch, commit, env, timeoutMs } = push;
  // In a refspec, an empty source deletes the branch and a leading + forces it.
  if (!/^[0-9a-f]{40,64}$/.test(commit)) return failure(`"${commit}" is not a full commit id.`);
  try {
    // simple-git would end only git itself at the deadline, and leave its ssh or its hook running.
    const args = ['push', '--porcelain', '--no-follow-tags', '--', remote, `${commit}:refs/heads/${branch}`];
    const { code, stdout, stderr } = await spawnGit(args, {
      cwd: root,
      env: { ...env, ...NON_INTERACTIVE },
      timeoutMs,
    });
    if (code !== 0) throw new Error(`${stdout}${stderr}(exit ${code})`);
    return { ok: true };
  } catch (error) {
    const timedOut = error instanceof FaultError && error.reason === 'git_timeout';
    const cause = timedOut
      ? `no answer within ${timeoutMs / 1000} s. Check the network and the login.`
      : messageOf(error);
    return failure(`Pushing ${branch} to ${remote} failed: ${cause}`);
  }
}

/** A failure whose detail is short, and has no user, password or query in any URL. */
export function failure(output: string): Failure {
  const text = output.replace(/:\/\/\S+/g, (url) => url.replace(/^:\/\/.*@/, '://').replace(/\?[^'"]*/, '')).trim();
  return { ok: false, detail: clip(text, DETAIL_LENGTH) };
}
