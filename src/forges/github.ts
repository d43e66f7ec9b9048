import { execa, ExecaError } from 'execa';
import * as z from 'zod';
import { failure, pushUrl, type Failure } from '../git/push.js';
import { clipBytes, foldLines } from '../notify/text.js';
import { messageOf } from '../system/errors.js';
import type { Env } from '../system/home.js';
import { clip } from '../system/text.js';

export interface PullRequest {
  root: string;
  remote: string;
  branch: string;
  base: string;
  title: string;
  body: string;
  env: Env;
  timeoutMs: number;
}

type RunProgram = (program: string, args: string[], input?: string) => Promise<string>;

// GitHub's limits, in characters.
const TITLE_LIMIT = 256;
const BODY_LIMIT = 65_536;
const GH_NEEDS_LOGIN = 4;
const PLAIN_OUTPUT = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', GH_FORCE_TTY: '', CLICOLOR_FORCE: '0' };
/** `https://host/owner/name`, `ssh://git@host:22/owner/name` or `git@host:owner/name`. */
const HOSTED_URL =
  /^(?:(?<scheme>[a-z+]+):\/\/)?(?:[^/]*@)?(?<host>\w[\w.-]*)(?::\d+\/|:\/?|\/)(?<path>[^/:]+\/[^/]+?)(?:\.git)?\/?$/;

const listSchema = z.array(z.object({ url: z.string(), isCrossRepository: z.boolean().optional() }));

/** Opens a pull request for a pushed branch, or updates the title and body of the one that is open. */
export async function openPullRequest(
  request: PullRequest,
): Promise<{ ok: true; url: string; note?: string } | Failure> {
  const run = runner(request);
  try {
    const repo = await repoFlag(await pushUrl(request.root, request.remote, request.env), run);
    const branches = ['--head', request.branch, '--base', request.base];
    const text = ['--title', clipBytes(foldLines(request.title) || request.branch, TITLE_LIMIT), '--body-file', '-'];
    const body = clip(request.body, BODY_LIMIT);

    const listed = await run('gh', [
      'pr',
      'list',
      ...repo,
      ...branches,
      '--state',
      'open',
      '--json',
      'url,isCrossRepository',
    ]);
    // --head also matches a branch of the same name in someone's fork.
    const open = listSchema.parse(JSON.parse(listed || '[]')).find((found) => !found.isCrossRepository);
    if (open) {
      // GitHub refuses `pr edit` from the old gh that some distributions ship. The push has succeeded, so that is only a note.
      const note = await run('gh', ['pr', 'edit', open.url, ...repo, ...text], body).then(
        () => undefined,
        (error: unknown) =>
          failure(`The pull request has the new work but its old description. ${explain(error)}`).detail,
      );
      return { ok: true, url: open.url, note };
    }
    const created = await run('gh', ['pr', 'create', ...repo, ...branches, ...text], body);
    const url = /^https?:\/\/\S+$/m.exec(created)?.[0];
    return url ? { ok: true, url } : failure(`gh named no pull request. It printed: ${created}`);
  } catch (error) {
    return failure(explain(error));
  }
}

/** Runs programs under one shared deadline. */
function runner({ root, env, timeoutMs }: PullRequest): RunProgram {
  const cancelSignal = AbortSignal.timeout(timeoutMs);
  const options = { cwd: root, env: { ...env, ...PLAIN_OUTPUT }, extendEnv: false, cancelSignal };
  return async (program, args, input = '') => (await execa(program, args, { ...options, input })).stdout;
}

/** Names the repository that was pushed to; left alone, gh prefers a remote called `upstream`. */
async function repoFlag(url: string, run: RunProgram): Promise<string[]> {
  const { scheme, host, path } = HOSTED_URL.exec(url)?.groups ?? {};
  if (!host || !path || !url.includes(':')) return [];
  return ['--repo', `${scheme?.startsWith('http') ? host : await sshHost(host, run)}/${path}`];
}

/** An SSH remote may name an alias from ~/.ssh/config. `ssh -G` prints the settings and does not connect. */
async function sshHost(alias: string, run: RunProgram): Promise<string> {
  const settings = await run('ssh', ['-G', alias]).catch(() => '');
  const host = /^hostname (\S+)$/m.exec(settings)?.[1] ?? alias;
  return host === 'ssh.github.com' ? 'github.com' : host;
}

function explain(error: unknown): string {
  if (!(error instanceof ExecaError)) return `The pull request could not be opened: ${messageOf(error)}`;
  if (error.code === 'ENOENT') return 'gh is not on PATH. Install the GitHub CLI, run `gh auth login`, then retry.';
  if (error.isCanceled) return 'gh did not finish in time. Check the network, then retry.';
  if (error.exitCode === GH_NEEDS_LOGIN) return 'gh is not logged in. Run `gh auth login`, then retry.';
  return `gh failed: ${String(error.stderr ?? '') || error.shortMessage}`;
}
