import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { openPullRequest } from '../../src/forges/github.js';
import { findRemote, pushBranch } from '../../src/git/push.js';

const scratch = mkdtempSync(join(tmpdir(), 'publish-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const PR_URL = 'https://github.example/acme/shop/pull/7';
const FORK = '{"url": "https://github.example/acme/shop/pull/1", "isCrossRepository": true}';
const GH = `echo "$*" >> "$HOME/calls"
case $2 in
  list) if [ -e "$HOME/body" ]; then echo '[{"url": "${PR_URL}", "isCrossRepository": false}]'; else echo '[${FORK}]'; fi;;
  *) cat > "$HOME/body"; echo ${PR_URL};;
esac`;
const failed = (text: string) => ({ ok: false, detail: expect.stringContaining(text) });

/** A repository with a bare `origin`, and a PATH that holds no real gh or ssh. */
function project() {
  const home = mkdtempSync(join(scratch, 'home '));
  const [root, bin] = [join(home, 'work'), join(home, 'bin')];
  for (const folder of [root, bin]) mkdirSync(folder);
  for (const tool of ['git', 'cat', 'sleep']) {
    symlinkSync(execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' }).trim(), join(bin, tool));
  }
  const env = {
    PATH: bin,
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_EDITOR: 'false',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'credential.helper',
    GIT_CONFIG_VALUE_0: '',
  };
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8' }).trim();
  git('init', '-q', '-b', 'main');
  git('init', '-q', '--bare', '-b', 'main', '../origin.git');
  git('remote', 'add', 'origin', join(home, 'origin.git'));
  const commit = (message: string) => (git('commit', '-q', '--allow-empty', '-m', message), git('rev-parse', 'HEAD'));
  const script = (path: string, text: string) => writeFileSync(join(home, path), `#!/bin/sh\n${text}`, { mode: 0o755 });
  const read = (path: string) => readFileSync(join(home, path), 'utf8');
  const target = { root, remote: 'origin', branch: 'signalbox/task_1', env, timeoutMs: 30_000 };
  return { git, commit, script, read, target, request: { ...target, base: 'main', title: 'Greet', body: 'Evidence' } };
}

test("the remote is the base's own, else origin, else the only one", async () => {
  const { git, target } = project();
  const found = () => findRemote(target.root, 'main', target.env);
  git('remote', 'add', 'fork', '../fork.git');
  git('config', 'branch.main.remote', '.');
  expect(await found()).toBe('origin');
  git('remote', 'rename', 'origin', 'upstream');
  expect(await found()).toBeNull();
  git('config', 'branch.main.remote', 'upstream');
  expect(await found()).toBe('upstream');
  git('config', 'branch.main.pushRemote', 'fork');
  expect(await found()).toBe('fork');
  git('remote', 'remove', 'fork');
  git('config', 'branch.main.remote', '.');
  expect(await found()).toBe('upstream');
});

test('a push sends that commit alone, can be repeated, and writes no config', async () => {
  const { git, commit, read, target } = project();
  const first = commit('first');
  git('tag', '-a', '-m', 'private', 'v1');
  commit('later');
  git('config', 'push.followTags', 'true');
  git('config', 'push.autoSetupRemote', 'true');
  const config = read('work/.git/config');
  expect(await pushBranch({ ...target, commit: first })).toEqual({ ok: true });
  expect(await pushBranch({ ...target, commit: first })).toEqual({ ok: true });
  expect(git('ls-remote', 'origin')).toBe(`${first}\trefs/heads/signalbox/task_1`);
  expect(read('work/.git/config')).toBe(config);
});

test('a remote that moved is never overwritten or emptied', async () => {
  const { git, commit, target } = project();
  const [ours, theirs] = [commit('ours'), commit('theirs')];
  git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/*');
  await pushBranch({ ...target, commit: theirs });
  expect(await pushBranch({ ...target, commit: ours })).toEqual(failed('non-fast-forward'));
  for (const commit of ['', `+${ours}`]) expect(await pushBranch({ ...target, commit })).toEqual(failed('commit id'));
  expect(git('ls-remote', 'origin')).toContain(theirs);
});

test('a push that hangs meets its deadline', async () => {
  const { commit, script, target } = project();
  script('work/.git/hooks/pre-push', 'exec sleep 1');
  expect(await pushBranch({ ...target, commit: commit('a'), timeoutMs: 300 })).toEqual(failed('no answer'));
});

test("a hook's refusal is shown, without credentials", async () => {
  const { commit, script, target } = project();
  script('work/.git/hooks/pre-push', 'echo "not to https://me:hu@sh@git.example/a?key=hush today" >&2; exit 1');
  expect(await pushBranch({ ...target, commit: commit('a') })).toEqual(failed('not to https://git.example/a today'));
});

test('a remote that wants a password gets no prompt', async () => {
  const { git, commit, target } = project();
  const server = createServer((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  git('remote', 'set-url', 'origin', `http://hush@127.0.0.1:${(server.address() as AddressInfo).port}/a.git`);
  const result = await pushBranch({ ...target, commit: commit('a') });
  server.close();
  expect(result).toEqual(failed('terminal prompts disabled'));
  expect(result).not.toEqual(failed('hush'));
});

test("a second run updates the open pull request, and a fork's is left alone", async () => {
  const { script, read, request } = project();
  script('bin/gh', GH);
  expect(await openPullRequest({ ...request, title: '--web $(x)\nnext' })).toEqual({ ok: true, url: PR_URL });
  expect(read('body')).toBe('Evidence');
  expect(await openPullRequest({ ...request, body: '😀'.repeat(70_000) })).toEqual({ ok: true, url: PR_URL });
  expect(read('body')).toMatch(/^😀.*characters cut.*😀$/su);
  expect(read('body').length).toBeLessThanOrEqual(65_536);
  expect(read('calls').match(/^pr (create|edit).*/gm)).toEqual([
    'pr create --head signalbox/task_1 --base main --title --web $(x) next --body-file -',
    `pr edit ${PR_URL} --title Greet --body-file -`,
  ]);
});

test('an open pull request is delivered to, even when gh cannot edit its description', async () => {
  const { script, request } = project();
  script('bin/gh', `[ "$2" = edit ] && { echo 'GraphQL: Projects (classic)' >&2; exit 1; }\n${GH}`);
  await openPullRequest(request);
  expect(await openPullRequest(request)).toEqual({ ok: true, url: PR_URL, note: expect.stringContaining('classic') });
});

test.each([
  'https://me:hush@github.example/acme/shop.git',
  'https://github.example/acme/shop/',
  'git@work:acme/shop.git',
  'ssh://git@work:22/acme/shop',
])('gh is pointed at the repository behind %s', async (url) => {
  const { git, script, read, request } = project();
  git('remote', 'set-url', 'origin', url);
  script('bin/gh', GH);
  script('bin/ssh', '[ "$*" = "-G work" ] && echo hostname github.example');
  await openPullRequest(request);
  expect(read('calls')).toContain('pr create --repo github.example/acme/shop --head');
});

test('each way that gh can fail has its remedy', async () => {
  const { script, request } = project();
  expect(await openPullRequest(request)).toEqual(failed('Install the GitHub CLI'));
  script('bin/gh', 'exit 4');
  expect(await openPullRequest(request)).toEqual(failed('gh auth login'));
  script('bin/gh', 'echo No commits between >&2; exit 1');
  expect(await openPullRequest(request)).toEqual(failed('No commits between'));
  script('bin/gh', 'exec sleep 30');
  expect(await openPullRequest({ ...request, timeoutMs: 300 })).toEqual(failed('in time'));
});
