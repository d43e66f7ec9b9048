import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import which from 'which';
import { CLI, sandboxes, type Sandbox } from '../support/sandbox.js';
import { checkoutOf, filesOn, findings, hook, meanwhile, MERGE, ONE_TRY, PAUSE, planOf, sh } from './scenes.js';

const sandbox = sandboxes(afterEach);
const ODD = `my "répo" $x/${'long'.repeat(50)}`;

describe('a task lands in', () => {
  test.each([
    [
      'master, with a tag of that name',
      'git clone -q repo c; cd c; git remote rm origin; git branch -m master; git tag master HEAD~',
      'c',
    ],
    ['a clone ahead of its remote', 'git clone -q repo c; git -C c commit -qn --allow-empty -m ahead', 'c'],
    ['a shallow clone', 'git clone -q --depth 1 "file://$PWD/repo" c', 'c'],
    ['a sparse clone', 'git clone -q repo c; git -C c sparse-checkout set .signalbox', 'c'],
    [
      'a SHA-256 repository',
      'git init -q --object-format=sha256 c; cp -R repo/* repo/.signalbox c; cd c; git add .; git commit -qnm one',
      'c',
    ],
    ['a linked worktree', 'git -C repo worktree add -q -b topic ../c', 'c'],
    ['a worktree of a bare repository', 'git clone -q --bare repo bare; git -C bare worktree add -q ../c main', 'c'],
    ['a checkout with its git folder elsewhere', 'git clone -q --separate-git-dir store repo c', 'c'],
    [
      'a submodule',
      'git init -q c; git -C c -c protocol.file.allow=always submodule -q add "$PWD/repo" inner',
      'c/inner',
    ],
    ['a long path with spaces, quotes and accents', `git clone -q repo '${ODD}'`, ODD],
  ])('%s', async (_, setUp, folder) => {
    const box = sandbox({
      protocol: { ...ONE_TRY, test: 'test -f lib/code' },
      coder: 'echo done > work.txt; git add .; git commit -qm own',
    });
    box.commit({ 'lib/code': '' });
    hook(box, 'git diff --cached --name-only | grep -x work.txt', '../scratch/pre-commit');
    sh(box, `git config --global core.hooksPath "$SCRATCH"; ${setUp}`, box.folder);
    const cwd = join(box.folder, folder);
    const before = sh(box, 'git rev-parse HEAD', cwd);
    const { json } = await box.run(['run', 'Work'], { cwd });
    expect([json.halt, json.delivery]).toMatchObject([null, { landed: true }]);
    expect(sh(box, 'git status --short; git rev-parse HEAD~; cat work.txt', cwd)).toBe(`${before}\ndone`);
  });
});

test.each([
  ['no_commits', 'git switch -q --orphan new; git checkout main .signalbox', /first commit/],
  ['detached_head', 'git switch -q --detach', /base/],
  ['not_a_repository', 'rm -rf .git', /git init/],
  ['no_git_identity', `printf '[user]\\nuseConfigOnly = true\\n' > ~/.gitconfig`, /user\.name/],
  [
    'git_too_old',
    `rm ../bin/git; echo '#!/bin/sh\n[ $1 = version ] && echo git version 2.30.2 || exec ${which.sync('git')} "$@"' > ../bin/git; chmod +x ../bin/git`,
    /Upgrade/,
  ],
])('%s is refused at submission, with the remedy', async (code, setUp, remedy) => {
  const box = sandbox({ protocol: MERGE });
  sh(box, setUp);
  const result = await box.run(['run', 'Work']);
  expect([result.code, result.json.error]).toMatchObject([1, { code, hint: expect.stringMatching(remedy) }]);
  expect(existsSync(box.stateDir)).toBe(false);
});

describe('locks', () => {
  test('trouble none of twenty tasks that commit at once, beside a stale config.lock and a polled status', async () => {
    const coder = 'set -e; for n in 1 2; do echo $n > $SIGNALBOX_TASK_NAME.txt; git add .; git commit -qm $n; done';
    const names = Array.from({ length: 20 }, (_, index) => `task-${index}`);
    const files = { 'plan.md': planOf(Object.fromEntries(names.map((name) => [name, []]))) };
    const box = sandbox({ protocol: { ...MERGE, limits: { concurrency: 20, attempts: 1 } }, coder, files });
    box.write('.git/config.lock', '');
    const { output, done } = box.start(['run', '--plan', 'plan.md', '--json']);
    while (!output.stdout) {
      box.git('status');
      expect((await box.run(['status'])).code).toBe(0);
    }
    expect([(await done).code, filesOn(box, 'main').length, box.read('.git/config.lock')]).toEqual([0, 21, '']);
  });

  const reftable = process.env.GIT_DEFAULT_REF_FORMAT === 'reftable';
  (reftable ? test : test.skip)("such as a reftable's one lock are named, and cost no work", async () => {
    const box = sandbox({ protocol: MERGE });
    box.write('.git/reftable/tables.list.lock', '');
    const { json } = await box.run(['run', 'Work']);
    expect(json.halt.hint).toContain('reftable/tables.list.lock');
    box.setCoder('true');
    sh(box, 'rm .git/reftable/tables.list.lock');
    expect([(await box.run(['run', '--retry', json.task_id])).code, box.read('work.txt')]).toEqual([0, 'done\n']);
  });

  test.each(['index.lock', 'HEAD.lock', ...(reftable ? [] : ['refs/heads/main.lock'])])(
    'such as a stale %s are named, never deleted',
    async (lock) => {
      const box = sandbox({ protocol: MERGE });
      const before = checkoutOf(box);
      box.write(`.git/${lock}`, '');
      const { code, json } = await box.run(['run', 'Work']);
      expect([code, json.delivery.detail]).toEqual([2, expect.stringContaining(lock)]);
      expect([box.read(`.git/${lock}`), checkoutOf(box)]).toEqual(['', before]);
    },
  );
});

describe('line endings', () => {
  test('are converted as autocrlf asks, whatever safecrlf says', async () => {
    const box = sandbox({ protocol: ONE_TRY, coder: `printf 'a\\n' > lf; printf 'a\\r\\n' > crlf` });
    sh(box, 'git config core.autocrlf true; git config core.safecrlf true');
    expect((await box.run(['run', 'Work'])).code).toBe(0);
    expect(sh(box, 'git diff --name-only HEAD~ HEAD; git cat-file -s main:crlf; git status -s')).toBe('crlf\nlf\n2');
  });

  test("that were committed against the attributes are not taken for the coder's work", async () => {
    const box = sandbox({ protocol: MERGE, coder: 'touch old.txt', files: { 'old.txt': 'a\r\n' } });
    sh(box, `echo '*.txt text' > .gitattributes; git add .gitattributes; git commit -qm attributes`);
    expect((await box.run(['run', 'Work'])).json.delivery.outcome).toBe('no_changes');
  });
});

describe('commit.gpgsign', () => {
  const signing = (passphrase: string) => {
    const box = sandbox({ protocol: MERGE });
    sh(
      box,
      `ssh-keygen -q -t ed25519 -N '${passphrase}' -f ~/key; git config gpg.format ssh
      git config user.signingKey ~/key; git config commit.gpgsign true`,
    );
    return box;
  };

  test('signs what lands', async () => {
    const box = signing('');
    expect((await box.run(['run', 'Work'])).code).toBe(0);
    expect(box.git('cat-file', 'commit', 'main')).toContain('BEGIN SSH SIGNATURE');
  });

  test('with a locked key is named before a coder is paid', async () => {
    const box = signing('locked up');
    expect([(await box.run(['run', 'Work'])).json.halt.reason, box.launches]).toEqual(['signing_failed', 0]);
  });
});

describe('LFS', () => {
  const withLfs = () => {
    const coder = 'grep -q old data.bin && echo new > data.bin && git commit -qam own';
    const box = sandbox({ protocol: { ...ONE_TRY, test: 'grep -E "^(old|new)$" data.bin' }, coder });
    sh(box, 'git lfs install; git lfs track "*.bin"');
    box.commit({ 'data.bin': 'old\n' });
    return box;
  };

  test('files are real for the coder and the tests, and land as pointers', async () => {
    const box = withLfs();
    expect([(await box.run(['run', 'Work'])).code, box.read('data.bin')]).toEqual([0, 'new\n']);
    expect(box.git('show', 'main:data.bin')).toContain('oid sha256:');
    expect([filesOn(box, 'main'), box.git('status', '--short')]).toEqual([['.gitattributes', 'data.bin'], '']);
  });

  test('without git-lfs is named before a coder is paid', async () => {
    const box = withLfs();
    const { json } = await box.run(['run', 'Work'], { env: { PATH: box.bin } });
    expect([json.halt.halt_type, box.launches]).toEqual(['environment_error', 0]);
    expect(json.halt.hint).toContain('git-lfs');
  });
});

describe('a name that is taken', () => {
  test.each(['signalbox', 'signalbox/plan/work', 'signalbox/plan/work/mine'])(
    'such as %s is left alone',
    async (taken) => {
      const files = { 'work.md': planOf({ one: [] }) };
      const box = sandbox({ protocol: { test: 'true' }, coder: 'echo > one.txt', files });
      box.git('branch', taken);
      const { json } = await box.run(['run', '--plan', 'work.md']);
      expect([json.delivery.outcome, filesOn(box, json.delivery.branch)]).toEqual(['kept', ['one.txt', 'work.md']]);
      expect(box.git('rev-parse', taken)).toBe(box.git('rev-parse', 'main'));
    },
  );
});

test('guards see both sides of a rename, and names that git would quote', async () => {
  const odd = 'vault/é "x"\t\\.txt';
  const coder = `git mv vault/é* out; git mv free 'vault/new\nline'`;
  const box = sandbox({
    protocol: { ...ONE_TRY, protected: ['vault/**'] },
    coder,
    files: { [odd]: 'a\n', free: 'b\n' },
  });
  const { scope } = findings((await box.run(['run', 'Work'])).json);
  expect(scope).toContain(`${odd} is protected`);
  expect(scope).toContain('vault/new\nline is protected');
});

describe('variables of whoever started Signalbox', () => {
  const seen = (box: Sandbox) => box.read(join(box.scratch, 'env'));
  const coder = 'env > "$SCRATCH/env"; echo done > work.txt; git add .; git -c core.hooksPath= commit -qm own';

  test('do not follow it from a git hook', async () => {
    const box = sandbox({ protocol: { test: 'true', base: 'main' }, coder });
    sh(box, 'git worktree add -q -b topic ../linked');
    hook(box, `node '${CLI}' run Work --json > "$SCRATCH/result"`, '.git/hooks/post-commit');
    sh(box, 'cd ../linked; git -c user.name=Hooked commit -q --allow-empty -m mine');
    const { delivery } = JSON.parse(box.read(join(box.scratch, 'result'))!);
    expect([filesOn(box, delivery.branch), filesOn(box, 'topic')]).toEqual([['work.txt'], []]);
    expect(seen(box)).not.toMatch(/^GIT_(DIR|INDEX_FILE|PREFIX|CONFIG_PARAMETERS|AUTHOR_DATE)=/m);
  });

  test('do not follow it from another agent', async () => {
    const box = sandbox({ protocol: MERGE, coder });
    const names = [
      'CLAUDECODE',
      'CLAUDE_PROJECT_DIR',
      'CODEX_SANDBOX',
      'GEMINI_CLI',
      'GIT_WORK_TREE',
      'SIGNALBOX_RECEIPT',
    ];
    const env = Object.fromEntries(names.map((name) => [name, '/outer']));
    expect((await box.run(['run', 'Work'], { env })).code).toBe(0);
    expect(seen(box)).not.toContain('/outer');
  });
});

describe('a push', () => {
  const withRemote = (coder?: string) => {
    const box = sandbox({ protocol: { test: 'true', delivery: 'push' }, coder });
    sh(box, 'git init -q --bare ../remote; git remote add origin "$PWD/../remote"');
    return box;
  };

  test('that is rejected says why, and a retry needs no coder', async () => {
    const box = withRemote();
    hook(box, 'echo frozen for release; exit 1', '../remote/hooks/pre-receive');
    const { code, json } = await box.run(['run', 'Work']);
    expect([code, json.delivery.outcome]).toEqual([2, 'delivery_failed']);
    expect(json.delivery.detail).toContain('frozen for release');
    sh(box, 'rm ../remote/hooks/pre-receive');
    expect([(await box.run(['run', '--retry', json.task_id])).json.delivery.outcome, box.launches]).toEqual([
      'pushed',
      1,
    ]);
  });

  test('is never forced over a remote branch that moved', async () => {
    const box = withRemote(`echo $SIGNALBOX_TASK_ID > "$SCRATCH/id"; echo > a; ${PAUSE}`);
    const { json } = await meanwhile(box, () => {
      box.commit({ theirs: '' });
      sh(
        box,
        'git config remote.origin.push "+refs/heads/*:refs/heads/*"; git push -q origin main:signalbox/$(cat "$SCRATCH/id")',
      );
    });
    expect(json.delivery.outcome).toBe('delivery_failed');
    expect(box.git('-C', '../remote', 'rev-parse', json.delivery.branch)).toBe(box.git('rev-parse', 'main'));
  });
});
