import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { sandboxes, type SandboxOptions } from '../support/sandbox.js';
import { filesOn, findings, MERGE, notesOf, ONE_TRY, sh } from './scenes.js';

const sandbox = sandboxes(afterEach);
const READS = { ...ONE_TRY, test: 'test -f lib/code && test -f lib/deep/code' };

/** `lib` is a submodule, one commit behind its tag `next`, and `lib/deep` is one of its own. */
function withSubmodules(options: SandboxOptions) {
  const box = sandbox(options);
  sh(
    box,
    `git config --global protocol.file.allow always
    for name in deep lib; do git init -q ../$name; echo old > ../$name/code; git -C ../$name add .; git -C ../$name commit -qm one; done
    (cd ../lib; git submodule -q add "$PWD/../deep"; git commit -qm deep; echo next > code; git commit -qam next; git tag next; git reset -q --hard HEAD~)
    git submodule -q add --name library "$PWD/../lib" lib; git submodule -q update --init --recursive; git commit -qm lib
    git config user.name T; git config user.email t@example.com; rm ~/.gitconfig`,
  );
  return box;
}

describe('submodules', () => {
  test('are there for the coder and the tests, as committed, in a reused worktree too', async () => {
    const protocol = { ...READS, test: `${READS.test} && ! test -f lib/junk && touch lib/junk` };
    const box = withSubmodules({ protocol, coder: 'cat lib/code lib/deep/code >> work.txt' });
    box.write('lib/code', 'my own edit\n');
    for (const spec of ['One', 'Two']) expect((await box.run(['run', spec])).code).toBe(0);
    expect([box.read('work.txt'), box.read('lib/code')]).toEqual(['old\n'.repeat(4), 'my own edit\n']);
  });

  test('keep what prepare builds in them', async () => {
    const prepare = { command: 'echo >> "$SCRATCH/prepares"; touch lib/built', inputs: ['README.md'] };
    const box = withSubmodules({
      protocol: { ...ONE_TRY, prepare, test: 'test -f lib/built' },
      coder: 'echo >> work.txt',
    });
    for (const spec of ['One', 'Two']) expect((await box.run(['run', spec])).code).toBe(0);
    expect(box.read(join(box.scratch, 'prepares'))).toBe('\n\n');
  });

  test('can be moved to a commit that the user has', async () => {
    const box = withSubmodules({ protocol: { ...MERGE, test: 'true' }, coder: 'git -C lib checkout -q next' });
    expect((await box.run(['run', 'Work', '--check', 'grep: next in lib/code'])).code).toBe(0);
    expect(box.git('rev-parse', 'main:lib')).toBe(box.git('-C', 'lib', 'rev-parse', 'next'));
  });

  test('can be turned into plain files', async () => {
    const box = withSubmodules({ protocol: { ...READS, delivery: 'branch' }, coder: 'git rm -q --cached lib' });
    const { json } = await box.run(['run', 'Work']);
    expect(filesOn(box, json.delivery.branch)).toEqual(expect.arrayContaining(['lib/code', 'lib/deep/code']));
  });

  test.each([
    ['loose', 'lib/deep', ''],
    ['committed', 'lib', 'git -C lib -c user.name=T -c user.email=t@example.com commit -qam own; git commit -qam bump'],
  ])('with %s edits inside block the task, and the edits are kept', async (_, path, commit) => {
    const box = withSubmodules({ protocol: READS, coder: `echo > work.txt; echo edited > ${path}/code; ${commit}` });
    const { code, json } = await box.run(['run', 'Work']);
    expect([code, findings(json).hygiene]).toEqual([1, expect.stringContaining(path)]);
    const ref = /refs\/\S+\w/.exec(await notesOf(box, json.task_id))![0];
    expect([box.git('-C', path, 'show', `${ref}:code`), box.git('status', '--short')]).toEqual(['edited', '']);
    // Asking again must not pass the rest off as the whole.
    expect((await box.run(['run', '--retry', json.task_id])).code).toBe(1);
  });

  test("run none of the coder's git settings in the engine", async () => {
    const coder = `echo > work.txt; cd lib; git config filter.own.clean 'touch "${'$'}SCRATCH/ran"; cat'
      mkdir -p "$(git rev-parse --git-path info)"; echo '* filter=own' > "$(git rev-parse --git-path info/attributes)"; touch code`;
    const box = withSubmodules({ protocol: READS, coder });
    expect([(await box.run(['run', 'Work'])).code, box.read(join(box.scratch, 'ran'))]).toEqual([0, null]);
  });

  test('that the user never fetched are named before a coder is paid, unless they are turned off', async () => {
    const box = withSubmodules({ protocol: MERGE });
    const cwd = join(box.folder, 'clone');
    box.git('clone', '-q', '-c', 'user.name=T', '-c', 'user.email=t@example.com', '.', cwd);
    const { json } = await box.run(['run', 'Work'], { cwd });
    expect([json.halt?.reason, box.launches]).toEqual(['submodule_missing', 0]);
    sh(box, /`(git config .*?)`/.exec(json.halt.hint)![1]!, cwd);
    expect((await box.run(['run', '--retry', json.task_id], { cwd })).code).toBe(0);
  });
});
