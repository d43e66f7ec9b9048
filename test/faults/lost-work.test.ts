import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { sandboxes, waitFor } from '../support/sandbox.js';
import {
  checkoutOf,
  filesOn,
  findings,
  hook,
  meanwhile,
  MERGE,
  notesOf,
  ONE_TRY,
  PAUSE,
  paused,
  sh,
  UNCONFINED,
} from './scenes.js';

const sandbox = sandboxes(afterEach);

describe("the user's checkout", () => {
  test('stays byte for byte on its other branch while the base moves', async () => {
    const box = sandbox({ protocol: { ...MERGE, base: 'main' } });
    sh(box, 'git switch -qc mine; echo staged > README.md; git add .; echo edit > README.md; echo mine > work.txt');
    const before = checkoutOf(box);
    expect((await box.run(['run', 'Work'])).code).toBe(0);
    expect([box.git('show', 'main:work.txt'), checkoutOf(box)]).toEqual(['done', before]);
  });

  test('keeps staged and loose edits to other files', async () => {
    const box = sandbox({ protocol: MERGE });
    sh(box, 'echo new > staged; git add staged; echo mine > README.md');
    expect((await box.run(['run', 'Work'])).code).toBe(0);
    expect([box.read('work.txt'), box.git('status', '--short')]).toEqual(['done\n', 'M README.md\nA  staged']);
  });

  test.each([
    ['an edit', 'é old.txt', 'echo mine > "é old.txt"'],
    ['an edit hidden from git', 'é old.txt', 'git update-index --skip-worktree é*; echo mine > "é old.txt"'],
    ['an untracked file', 'new/file', 'mkdir new; echo mine > new/file'],
    ['an ignored file', 'new/file', 'echo new > .git/info/exclude; mkdir new; echo mine > new/file'],
    ['an ignored file where a folder goes', 'new', 'echo new > .git/info/exclude; echo mine > new'],
  ])('with %s in the way is left alone, and a retry lands without the coder', async (_, file, dirty) => {
    const coder = `echo task > "é old.txt"; mkdir new; echo task > new/file; git add -f new`;
    const box = sandbox({ protocol: MERGE, files: { 'é old.txt': 'old\n' }, coder });
    sh(box, `git config merge.autoStash true; ${dirty}`);
    const { code, json } = await box.run(['run', 'Work']);
    expect([code, json.delivery.outcome, box.read(file)]).toEqual([2, 'checkout_dirty', 'mine\n']);
    expect(json.delivery.detail).toContain(file);
    sh(box, 'git update-index --no-skip-worktree é*; git checkout -q .; rm -rf new');
    const retried = await box.run(['run', '--retry', json.task_id]);
    expect([retried.code, box.read('new/file'), box.launches]).toEqual([0, 'task\n', 1]);
  });

  test('is clean afterwards when the base is in a second worktree', async () => {
    const box = sandbox({ protocol: { ...MERGE, base: 'main' } });
    sh(box, 'git switch -qc mine; git worktree add -q ../second main');
    expect((await box.run(['run', 'Work'])).code).toBe(0);
    expect(sh(box, 'cd ../second; git status --short; cat work.txt')).toBe('done');
  });

  test('can switch branch during a run, and only the base moves', async () => {
    const box = sandbox({ protocol: { ...MERGE, test: PAUSE } });
    const start = box.git('rev-parse', 'main');
    expect((await meanwhile(box, () => box.git('switch', '-qc', 'mine'))).code).toBe(0);
    expect([box.git('rev-parse', 'HEAD'), box.read('work.txt')]).toEqual([start, null]);
    expect(filesOn(box, 'main')).toEqual(['work.txt']);
  });

  test.each([
    ['rebase', 'git rebase -q --exec false HEAD~1 || true', 'git rebase --abort'],
    ['merge', 'git merge -q --no-commit --no-ff "$(git commit-tree -p HEAD -m side HEAD^{tree})"', 'git merge --abort'],
  ])('in the middle of a %s gets no commit that aborting it could lose', async (_, begin, abort) => {
    const box = sandbox({ protocol: { ...MERGE, test: PAUSE } });
    box.commit({ second: '' });
    const { json } = await meanwhile(box, () => sh(box, begin));
    expect(json.delivery.outcome).toBe('checkout_dirty');
    sh(box, abort);
    expect([(await box.run(['run', '--retry', json.task_id])).code, box.read('work.txt')]).toEqual([0, 'done\n']);
  });
});

describe('the pre-commit hook', () => {
  test('has its rewrite judged and landed', async () => {
    const box = sandbox({ protocol: { ...ONE_TRY, test: 'grep DONE work.txt' } });
    hook(box, 'for f in $(git diff --cached --name-only); do grep -q DONE $f || { echo DONE > $f; exit 1; }; done');
    expect([(await box.run(['run', 'Work'])).code, box.read('work.txt')]).toEqual([0, 'DONE\n']);
  });

  test('has its rejection sent to the next attempt, with the work kept', async () => {
    const coder = 'if grep -q "sign it first"; then echo signed >> work.txt; else echo draft > work.txt; fi';
    const box = sandbox({ protocol: MERGE, coder });
    hook(box, 'grep -q signed work.txt || { echo "sign it first" >&2; exit 1; }', '.githooks/pre-commit');
    box.git('config', 'core.hooksPath', '.githooks');
    expect([(await box.run(['run', 'Work'])).code, box.read('work.txt')]).toEqual([0, 'draft\nsigned\n']);
  });

  test.each([
    ['while it runs', `${PAUSE}; false`, 'true'],
    ['after its rejection', 'false', PAUSE],
  ])('is not got round by a cancel %s', async (_, body, test) => {
    const box = sandbox({ protocol: { ...ONE_TRY, test } });
    hook(box, body);
    const { json } = await meanwhile(box, async () => {
      const [{ job_id }] = (await box.run(['status'])).json.active;
      await box.run(['job', 'cancel', job_id]);
      await box.run(['job', 'wait', job_id]);
    });
    const retried = await box.run(['run', '--retry', json.task_id]);
    expect([json.status, findings(retried.json).hygiene]).toEqual([
      'cancelled',
      expect.stringContaining('exited with 1'),
    ]);
  });

  test("may use the stash, as lint-staged does, and leaves the user's alone", async () => {
    const box = sandbox({ protocol: ONE_TRY });
    sh(box, 'echo mine > README.md; git stash -q');
    hook(
      box,
      'set -e; git stash store -m backup "$(git stash create)"; echo tidy > work.txt; git add .; git stash clear',
    );
    expect([(await box.run(['run', 'Work'])).code, box.read('work.txt')]).toEqual([0, 'tidy\n']);
    expect(box.git('show', 'stash:README.md')).toBe('mine');
  });
});

describe('all of the work lands when the coder', () => {
  const add = (name: string) => `echo > ${name}; git add -A; git commit -qm ${name}`;
  const inner = 'git init -q inner; echo > inner/a; git -C inner add .; git -C inner commit -qm a';
  test.each([
    ['commits everything', ONE_TRY, `${add('a')}; ${add('b')}`, ['a', 'b']],
    ['switches branch and goes on', UNCONFINED, `${add('a')}; git switch -qc other; echo > b`, ['a', 'b']],
    ['renames its branch', UNCONFINED, `git switch -qc one; ${add('a')}; git branch -m two; echo > b`, ['a', 'b']],
    [
      'commits on a branch and goes back',
      UNCONFINED,
      `git switch -qc one; ${add('a')}; git checkout -q -; echo > b`,
      ['a', 'b'],
    ],
    ['commits and detaches elsewhere', ONE_TRY, `${add('a')}; git checkout -q --detach main; echo > b`, ['a', 'b']],
    [
      'looks at the base, returns and drops a commit',
      ONE_TRY,
      `${add('a')}; git checkout -q --detach main; git checkout -q -; git reset -q --hard HEAD~; echo > b`,
      ['b'],
    ],
    ['deletes its .git', ONE_TRY, 'rm -rf .git || true; echo > a', ['a']],
    ['damages its index', ONE_TRY, 'echo > a; echo junk > "$(git rev-parse --git-path index)"', ['a']],
    ['makes a repository inside', ONE_TRY, `${inner}; git init -q empty; echo > empty/b`, ['empty/b', 'inner/a']],
    ['commits a repository inside', ONE_TRY, `${inner}; ${add('b')}`, ['b', 'inner/a']],
  ])('%s', async (_, protocol, script, files) => {
    const box = sandbox({ protocol, coder: `set -e; ${script}` });
    expect([(await box.run(['run', 'Work'])).code, filesOn(box, 'main')]).toEqual([0, files]);
  });

  test.each(['--assume-unchanged', '--skip-worktree'])('hides an edit with %s, and so does the next', async (flag) => {
    const coder = `echo "$SIGNALBOX_TASK_ID" >> README.md; git update-index ${flag} README.md`;
    const box = sandbox({
      protocol: {
        ...ONE_TRY,
        test: `! grep junk README.md && echo junk >> README.md && git update-index ${flag} README.md`,
      },
      coder,
    });
    const [one, two] = [await box.run(['run', 'One']), await box.run(['run', 'Two'])];
    expect(box.read('README.md')).toBe(`# Sandbox\n${one.json.task_id}\n${two.json.task_id}\n`);
  });
});

test('folders that were made read-only or unreadable lose no work and spoil no worktree', () => {
  const lock = (name: string, mode: number) => `mkdir ${name} && echo > ${name}/file && chmod ${mode} ${name}`;
  const box = sandbox({ protocol: { ...ONE_TRY, test: lock('cache', 555) }, coder: lock('$SIGNALBOX_TASK_ID', 0) });
  // Root would not notice, so it gives up its right to ignore permissions.
  const asUser = process.getuid?.() === 0 ? 'setpriv --bounding-set=-dac_override,-dac_read_search' : '';
  sh(box, ['run One', 'run Two', 'prune'].map((args) => `${asUser} signalbox ${args}`).join('; '));
  expect([filesOn(box, 'main').length, box.git('worktree', 'list').split('\n').length]).toEqual([2, 1]);
});

test('a commit that the coder left behind and then contradicted is kept under a ref', async () => {
  const coder = 'echo first > a; git add a; git commit -qm a; git checkout -q --detach main; echo second > a';
  const box = sandbox({ protocol: MERGE, coder });
  const { json } = await box.run(['run', 'Work']);
  const ref = /refs\/\S+\w/.exec(await notesOf(box, json.task_id))![0];
  expect([box.read('a'), box.git('show', `${ref}:a`)]).toEqual(['second\n', 'first']);
});

describe("other people's work survives when the coder", () => {
  const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n${last}\n`;
  const edit = 'sed -i.bak s/last/ours/ shared; rm shared.bak';
  test.each([
    ['resets to an older commit', `git reset -q --hard HEAD~1; ${edit}`],
    ['squashes onto a base that has moved', `${edit}; git reset -q --soft main; git commit -qam all`],
    ['merges the base and keeps only its own side', `${edit}; git commit -qam own; git merge -q -s ours main`],
    ['rebases onto the base', `${edit}; git commit -qam own; git rebase -q main`],
    ['fast-forwards to the base', `git merge -q --ff-only main; ${edit}`],
  ])('%s', async (_, script) => {
    const protocol = { ...ONE_TRY, protected: ['later'] };
    const box = sandbox({ protocol, files: { shared: lines('first', 'last') }, coder: `set -e; ${PAUSE}; ${script}` });
    box.commit({ earlier: '' });
    const { code } = await meanwhile(box, () => box.commit({ later: '', shared: lines('theirs', 'last') }));
    expect([code, filesOn(box, 'main')]).toEqual([0, ['earlier', 'later', 'shared']]);
    expect(box.read('shared')).toBe(lines('theirs', 'ours'));
  });

  test('works while a commit is taken off the base, which stays off', async () => {
    const box = sandbox({ protocol: ONE_TRY, coder: `${PAUSE}; echo > a; git add a; git commit -qm a` });
    box.commit({ mistake: '' });
    const { code } = await meanwhile(box, () => box.git('reset', '-q', '--hard', 'HEAD~'));
    expect([code, filesOn(box, 'main')]).toEqual([0, ['a']]);
  });

  test('squashes over a change to the same line', async () => {
    const coder = `${PAUSE}; echo ours > README.md; git reset -q --soft main; git commit -qam all`;
    const box = sandbox({ protocol: { ...MERGE, limits: { reworks: 0 } }, coder });
    const { json } = await meanwhile(box, () => box.commit({ 'README.md': 'theirs\n' }));
    expect([json.delivery.outcome, box.read('README.md')]).toEqual(['merge_conflict_escalated', 'theirs\n']);
  });
});

describe('unlanded work', () => {
  test('outlives prune, gc and the reuse of worktrees', async () => {
    const coder = `echo > "$SIGNALBOX_TASK_ID"; if grep -qx Work; then ${PAUSE}; fi`;
    const box = sandbox({ protocol: { ...ONE_TRY, limits: { attempts: 1, concurrency: 1 } }, coder });
    const halted = (await box.run(['run', 'Halt', '--check', 'file-exists: never'])).json;
    const kept = (await box.run(['run', 'Keep', '--delivery', 'branch'])).json;
    const worktree = await waitFor(async () => (await box.run(['task', 'show', halted.task_id])).json.worktree);
    box.write(join(worktree, 'never'), 'by hand');
    let queued: any;
    const running = await meanwhile(box, async () => {
      queued = (await box.run(['run', 'Queue', '--background'])).json;
      expect((await box.run(['prune'])).code).toBe(0);
      box.git('gc', '-q', '--prune=now');
    });
    await box.run(['job', 'wait', queued.job_id]);
    await box.run(['run', '--retry', halted.task_id]);
    await box.run(['land', kept.task_id]);
    const tasks = [halted, kept, running.json, queued].map(({ task_id }) => task_id);
    expect([filesOn(box, 'main'), box.launches]).toEqual([['never', ...tasks].sort(), 4]);
  });

  test.each([
    ['agent_timeout', 'sleep 60', '3s'],
    ['coder_crashed', 'touch "$(git rev-parse --git-path index.lock)"; kill -9 $$', '1m'],
  ])('is on its branch after %s, and does not land though the tests are green', async (reason, end, agent_timeout) => {
    const box = sandbox({
      protocol: { ...MERGE, limits: { attempts: 1, agent_timeout } },
      coder: `echo half > work.txt; ${end}`,
    });
    const { code, json } = await box.run(['run', 'Work']);
    expect([code, json.halt.reason, box.read('work.txt')]).toEqual([1, reason, null]);
    expect(box.git('show', `${json.delivery.branch}:work.txt`)).toBe('half');
  });

  test('is on its branch after a cancel during the pre-commit hook', async () => {
    const box = sandbox({ protocol: MERGE });
    hook(box, `git stash -q; ${PAUSE}; git stash pop`);
    const { job_id } = (await box.run(['run', 'Work', '--background'])).json;
    await paused(box);
    await box.run(['job', 'cancel', job_id]);
    const { json } = await box.run(['job', 'wait', job_id]);
    expect([json.status, filesOn(box, json.delivery.branch)]).toEqual(['cancelled', ['work.txt']]);
    expect(existsSync(join(box.repo, '.git/refs/stash'))).toBe(false);
  });
});
