import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { confine, confinementAvailable } from '../../src/system/confine.js';

(confinementAvailable() ? describe : describe.skip)('a confined command', () => {
  let root: string;
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const at = (path: string) => join(root, path);

  beforeAll(() => {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'confine é ')));
    const setUp = `git init -q -b main code/repo && cd code/repo && git config user.name T && git config user.email t@example.com
      echo one > file && git add . && git commit -qm one && git worktree add -q --detach ../../home/trees/x
      mkdir -p .git/signalbox .git/hooks ../../free && echo state > .git/signalbox/state
      cd ../.. && echo private > home/key && echo private > config && ln -s home link`;
    execFileSync('sh', ['-ec', setUp], { cwd: root, env });
  });
  afterAll(() => rmSync(root, { recursive: true }));

  function run(script: string) {
    const [program, ...args] = confine(['sh', '-ec', script], {
      writable: ['home/trees/x', 'code/repo/.git/objects', 'code/repo/.git/worktrees/x', 'missing'].map(at),
      hidden: ['link', 'config', 'code/repo/.git/signalbox', 'missing/too'].map(at),
      readOnly: [at('code/repo')],
    });
    return spawnSync(program!, args, {
      cwd: at('home/trees/x'),
      env: { ...env, R: root, TESTER: String(process.pid) },
      encoding: 'utf8',
    });
  }

  test('commits on its detached HEAD', () => {
    expect(run('echo two > file; git commit -qam two')).toMatchObject({ status: 0 });
    const subject = execFileSync('git', ['log', '-1', '--format=%s'], { cwd: at('home/trees/x'), env });
    expect(subject.toString()).toBe('two\n');
  });

  test('writes and links elsewhere as before, and keeps its exit status', () => {
    expect(run('echo a > "$R/free/a"; ln "$R/free/a" "$R/code/a"; echo > /dev/null; exit 7').status).toBe(7);
    expect(readFileSync(at('code/a'), 'utf8')).toBe('a\n');
  });

  test.each([
    'echo x > "$R/code/repo/file"',
    'git update-ref refs/heads/other HEAD',
    'git config core.pager x',
    'echo x > "$R/code/repo/.git/hooks/pre-commit"',
    'cat "$R/code/repo/.git/signalbox/state"',
    'cat "$R/home/key"',
    'cat "/proc/$TESTER/root$R/home/key"',
    'echo x > "$R/home/new"',
    'grep private "$R/config"',
    'mv "$R/code" "$R/moved"',
    'mv "$R/code/repo" "$R/code/moved"',
    'mv "$R/home" "$R/moved"',
  ])('cannot %s', (script) => {
    const result = run(`echo started; ${script}`);
    expect(result.stdout).toBe('started\n');
    expect(result.status).not.toBe(0);
  });

  (process.platform === 'linux' ? test : test.skip)(
    'has no capabilities but the one that root needs to nest, and stays in its process group',
    () => {
      const group = readFileSync('/proc/self/status', 'utf8').match(/^NSpgid:.*$/m)![0];
      const { stdout } = run('cat /proc/self/status');
      expect(stdout).toMatch(process.getuid!() === 0 ? /^CapEff:\s0+80000000$/m : /^CapEff:\s0+$/m);
      expect(stdout).toContain(group);
    },
  );

  (process.platform === 'linux' ? test : test.skip)('can start a sandbox of its own, in which the rules hold', () => {
    const inner = 'echo nested; echo x > "$R/code/repo/file" || cat "$R/home/key"';
    const result = run(`bwrap --unshare-user --dev-bind / / --bind "$R/code/repo" "$R/code/repo" sh -c '${inner}'`);
    expect([result.stdout, result.status]).toEqual(['nested\n', 1]);
  });
});
