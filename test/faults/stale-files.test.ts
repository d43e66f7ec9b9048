// No cache, leftover, neighbour or earlier command may turn a red commit green.
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { made, statuses, task, writePlan } from '../support/plans.js';
import { sandboxes, type Sandbox } from '../support/sandbox.js';
import { CRATE, filesOn, findings, ONE_TRY, sh, withRust } from './scenes.js';

const sandbox = sandboxes(afterEach);

/** Runs a task with this coder, and gives the gates that object, or "landed". */
async function outcomeOf(box: Sandbox, coder: string, ...args: string[]): Promise<string> {
  box.setCoder(coder);
  const { json } = await box.run(['run', 'Work', ...args]);
  return json.delivery.landed ? 'landed' : Object.keys(findings(json)).join();
}

describe('what prepare reads is one of its inputs', () => {
  test.each(['prepare', 'postinstall'])("with init's protocol, and npm's %s script building dist/", async (script) => {
    const scripts = { [script]: 'mkdir -p dist && cp src/* dist/', test: '! grep -r bad dist' };
    const box = sandbox({
      protocol: {
        ...ONE_TRY,
        prepare: { command: 'npm install --no-package-lock', inputs: ['**/package.json', 'package-lock.json'] },
        test: 'npm test',
      },
      files: { '.gitignore': 'dist\n', 'package.json': JSON.stringify({ scripts }), 'src/a.js': 'good' },
    });
    Object.assign(box.env, { npm_config_offline: 'true', npm_config_update_notifier: 'false' });
    expect(await outcomeOf(box, 'echo 1 > notes.txt')).toBe('landed');
    expect(await outcomeOf(box, 'echo bad > src/a.js')).toBe('test');
    expect(await outcomeOf(box, 'echo bad > src/new.js')).toBe('test');
  });

  const GENERATE = { command: 'echo >> "$SCRATCH/prepared"; cat deps schema/* > made', inputs: ['deps'] };
  const generating = () =>
    sandbox({
      protocol: { ...ONE_TRY, prepare: GENERATE, test: 'grep -q good made && ! grep -q bad made' },
      files: { '.gitignore': 'made\n', deps: '', 'schema/a': 'good\n', 'schema/b': '', 'src/code': '' },
    });

  test.each([
    ['edited', 'echo bad >> schema/b'],
    ['added', 'echo bad > schema/c'],
    ['deleted', 'rm schema/a'],
  ])('a file that a script generates from is %s', async (_, coder) => {
    const box = generating();
    expect(await outcomeOf(box, 'echo 1 > src/code')).toBe('landed');
    expect(await outcomeOf(box, coder)).toBe('test');
  });

  test('and it is not repeated for files that it does not read', async () => {
    const box = generating();
    expect(await outcomeOf(box, 'echo 1 > src/code')).toBe('landed');
    const runs = box.read(join(box.scratch, 'prepared'));
    expect(await outcomeOf(box, 'echo 2 | tee src/code src/more > top.txt')).toBe('landed');
    expect(box.read(join(box.scratch, 'prepared'))).toBe(runs);
  });
});

describe('each command sees the commit', () => {
  const files = { '.gitignore': 'out\n', source: 'old\n', generated: 'old\n' };
  const compared = (protocol = {}) =>
    sandbox({ protocol: { ...ONE_TRY, test: 'cmp source generated', ...protocol }, files });

  test.each([
    ['regenerated', 'cp source generated'],
    ['regenerated and hidden from git', 'cp source generated; git update-index --assume-unchanged generated; true'],
  ])('after a hint has %s a tracked file', async (_, hint) => {
    expect(await outcomeOf(compared(), 'echo new > source', '--check', `shell: ${hint}; grep -q new source`)).toBe(
      'test',
    );
  });

  test('after an earlier hint of the same task has', async () => {
    const checks = ['--check', 'shell: cp source generated', '--check', 'grep: new in generated'];
    expect(await outcomeOf(compared({ test: 'true' }), 'echo new > source', ...checks)).toBe('criterion:c2');
  });

  test('after the build has', async () => {
    expect(await outcomeOf(compared({ build: 'cp source generated' }), 'echo new > source')).toBe('test');
  });

  test.each(['out', 'stray'])('and the test does not find the file %s that a hint left', async (file) => {
    const box = compared({ test: `grep -q old source || test -f ${file}` });
    expect(await outcomeOf(box, 'echo new > source', '--check', `shell: touch ${file}; grep -q new source`)).toBe(
      'test',
    );
  });

  test('nor one that a hint left before others that only read', async () => {
    const box = compared({ test: 'grep -q old source || test -f out' });
    const checks = ['shell: touch out', 'grep: new in source', 'shell: test -f out'].flatMap((hint) => [
      '--check',
      hint,
    ]);
    expect(await outcomeOf(box, 'echo new > source', ...checks)).toBe('test');
  });

  test("but a task's hint may use the untracked files of its hint before", async () => {
    const checks = ['--check', 'shell: cp source out', '--check', 'shell: grep -q new out'];
    expect(await outcomeOf(compared(), 'echo new | tee source > generated', ...checks)).toBe('landed');
  });
});

describe('build', () => {
  const building = (protocol = {}) =>
    sandbox({
      protocol: {
        ...ONE_TRY,
        build: '! grep -q broken source && cp source out',
        test: '! grep -q bad out',
        ...protocol,
      },
      files: { '.gitignore': 'out\n', source: 'old\n' },
    });

  test('runs for every tree, before hints, the test and validators', async () => {
    const box = building({ validators: [{ id: 'built', command: 'cmp source out' }] });
    expect(await outcomeOf(box, 'echo new > source', '--check', 'shell: grep -q new out && rm out')).toBe('landed');
    expect(await outcomeOf(box, 'echo bad > source')).toBe('test');
    expect(filesOn(box, 'main')).toEqual(['.gitignore', 'source']);
  });

  test.each([{}, { test: null }])('blocks work that breaks it (%j)', async (protocol) => {
    expect(await outcomeOf(building(protocol), 'echo broken > source')).toBe('build');
  });

  test('that is broken on the base is not blamed on the work, and a task may mend it', async () => {
    const box = building();
    box.commit({ source: 'broken\n' });
    const { json } = await box.run(['run', 'Work']);
    expect([json.halt.reason, json.halt.hint]).toEqual(['base_red', expect.stringContaining('The build command')]);
    expect(await outcomeOf(box, 'echo mended > source', '--check', 'grep: mended in source')).toBe('landed');
  });
});

describe('two tasks', () => {
  const BOTH =
    'touch "$SCRATCH/$SIGNALBOX_TASK_NAME"; until test -f "$SCRATCH/a" -a -f "$SCRATCH/b"; do sleep 0.05; done';
  const APART = '! test -f a.clash -a -f b.clash';

  test.each([
    ['a validator', { validators: [{ id: 'apart', command: APART }] }],
    ['prepare', { prepare: APART }],
    ['the build', { build: APART }],
  ])('that pass alone and together fail %s: the second is reworked', async (_, protocol) => {
    const coder = `name=$SIGNALBOX_TASK_NAME; ${BOTH}; touch $name.txt $name.clash; ${APART} || rm $name.clash`;
    const box = sandbox({ protocol: { delivery: 'merge', test: 'true', ...protocol }, coder });
    writePlan(box, 'p', task('a', { needs: [] }), task('b', { needs: [] }));
    const { code } = await box.run(['run', '--plan', 'p']);
    const clashes = filesOn(box, 'main').filter((file) => file.endsWith('.clash'));
    expect([code, box.launches, made(box), clashes.length]).toEqual([0, 3, ['a', 'b'], 1]);
  });

  test.each(['auto', 'off'])("do not pass on each other's temporary files (confinement %s)", async (confinement) => {
    // The broken work writes first, and reads once the good work has written.
    const gate = `test -f a.txt -o -f b.txt || exit 0
wait_for() { until test -f "$SCRATCH/$1"; do sleep 0.05; done; }
file=$(node -p 'os.tmpdir()')/result
if test -f b.txt; then cat b.txt > "$file"; touch "$SCRATCH/b-wrote"; wait_for a-wrote
else wait_for b-wrote; cat a.txt > "$file"; touch "$SCRATCH/a-wrote"; fi
grep -q good "$file"`;
    const coder = `${BOTH}; case $SIGNALBOX_TASK_NAME in a) echo good > a.txt ;; b) echo bad > b.txt ;; esac`;
    const box = sandbox({ protocol: { ...ONE_TRY, test: 'gate', confinement }, coder });
    box.env.TMPDIR = box.scratch;
    box.script('gate', gate);
    writePlan(box, 'p', task('a', { needs: [] }), task('b', { needs: [] }));
    const { json } = await box.run(['run', '--plan', 'p']);
    expect([statuses(json), made(box)]).toEqual([{ a: 'completed', b: 'blocked' }, ['a']]);
  });
});

test.each([
  ['the environment', (box: Sandbox, folder: string) => (box.env.CARGO_TARGET_DIR = folder)],
  [
    'its settings',
    (box: Sandbox, folder: string) => box.write('../home/.cargo/config.toml', `[build]\ntarget-dir = "${folder}"\n`),
  ],
])("cargo does not take the user's binary from a folder that %s shares", async (_, share) => {
  const files = {
    'Cargo.toml': CRATE,
    '.gitignore': 'Cargo.lock\n',
    'src/lib.rs': 'mod two;\n#[test] fn t() { assert_eq!(two::TWO, 2) }\n',
    'src/two.rs': 'pub const TWO: u8 = 2;\n',
  };
  const box = withRust(sandbox({ protocol: { ...ONE_TRY, test: 'gate' }, files }));
  const folder = join(box.scratch, 'target');
  share(box, folder);
  // The user's binary is newer than any worktree's sources.
  sh(box, `cargo test -q --offline --lib; find '${folder}' -exec touch -d tomorrow {} +`);
  box.script('gate', 'cargo test --offline --lib');
  expect(await outcomeOf(box, "echo 'pub const TWO: u8 = 3;' > src/two.rs")).toBe('test');
});
