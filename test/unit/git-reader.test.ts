import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { GitReader } from '../../src/git/reader.js';

const folder = mkdtempSync(join(tmpdir(), 'signalbox-reader-'));
afterAll(() => rmSync(folder, { recursive: true }));
const ENV = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: '1' };

/** A reader whose `git` is this shell script. */
function scripted(name: string, body: string): GitReader {
  mkdirSync(join(folder, name));
  writeFileSync(join(folder, name, 'git'), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return new GitReader(folder, { PATH: `${join(folder, name)}:${ENV.PATH}` });
}

test('a failure keeps its exit code, whether or not git says why', async () => {
  const git = new GitReader(folder, ENV);
  expect(await git.attempt(['config', '--get', 'no.such'])).toEqual({ code: 1, stdout: '', stderr: '' });
  await expect(git.run(['rev-list', 'HEAD'])).rejects.toThrow(/git rev-list failed: .*not a git repository/);
  expect((await scripted('killed', 'echo part; kill -9 $$').attempt(['diff'])).code).not.toBe(0);
});

test('a missing git or folder is a failure to run', async () => {
  for (const git of [new GitReader(folder, { PATH: folder }), new GitReader(join(folder, 'gone'), ENV)])
    await expect(git.attempt(['diff'])).rejects.toThrow('git diff could not be run');
});

test("the user's variables reach git, as under a hook or an alias", async () => {
  const counted = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.pager', GIT_CONFIG_VALUE_0: 'less' };
  const env = { ...ENV, ...counted, GIT_CONFIG_PARAMETERS: "'a.b'='c'", GIT_SSH_COMMAND: 'ssh', GIT_DIR: undefined };
  const git = new GitReader(folder, env);
  expect([await git.run(['config', 'a.b']), await git.run(['config', 'core.pager'])]).toEqual(['c', 'less']);
});

test('a git that prints nothing costs no fixed wait', async () => {
  const git = scripted('silent', 'exit 0');
  let fastest = Infinity;
  for (let tries = 0; tries < 30 && fastest >= 45; tries++) {
    const started = performance.now();
    await git.run(['diff']);
    fastest = Math.min(fastest, performance.now() - started);
  }
  expect(fastest).toBeLessThan(45);
});

test('the deadline holds though a helper of git keeps the pipes open', async () => {
  const started = performance.now();
  const read = scripted('slow', 'sleep 5 & exec sleep 5').attempt(['diff'], { timeoutMs: 100 });
  await expect(read).rejects.toMatchObject({ reason: 'git_timeout' });
  expect(performance.now() - started).toBeLessThan(4000);
});

test('endless output is cut off', async () => {
  await expect(scripted('flood', 'exec yes').attempt(['diff'])).rejects.toMatchObject({ reason: 'change_too_large' });
});
