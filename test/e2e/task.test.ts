import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const MERGE = { delivery: 'merge', test: 'true' };
const RIGHT = ['--check', 'grep: ^right$ in answer.txt'];
const audited = (box: Sandbox) =>
  box
    .read(join(box.stateDir, 'audit.log'))!
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).event);

describe('a task', () => {
  test('is sent its failure, repaired, and landed as one commit', async () => {
    const box = sandbox({
      protocol: { delivery: 'merge', test: 'sh test.sh' },
      files: { 'test.sh': '! test -f answer.txt || grep -q right answer.txt || { echo "wanted right"; exit 1; }\n' },
      coder: 'if grep -q "wanted right"; then echo right; else echo wrong; fi > answer.txt',
    });
    const { code, json } = await box.run(['run', 'Write the answer', '--check', 'file-exists: README.md']);
    expect([code, json.status, json.attempts]).toEqual([0, 'completed', 2]);
    expect(json.delivery).toMatchObject({ landed: true, outcome: 'merged', commit: box.git('rev-parse', 'main') });
    expect(box.git('log', '-1', '--format=%B')).toBe(`Write the answer\n\nSignalbox-Task: ${json.task_id}`);
    expect([box.read('answer.txt'), box.git('rev-list', '--count', 'main')]).toEqual(['right\n', '2']);
    expect(box.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
    expect((await box.run(['audit', 'verify'])).code).toBe(0);
  });

  test('stays on its branch by default, until a person lands it', async () => {
    const box = sandbox({ protocol: { test: 'true' } });
    const kept = await box.run(['run', 'Work']);
    expect([kept.code, kept.json.delivery.outcome, box.read('work.txt')]).toEqual([2, 'kept', null]);
    box.commit({ 'other.txt': 'meanwhile' });
    const landed = await box.run(['land', kept.json.task_id]);
    expect([landed.code, box.read('work.txt'), box.launches]).toEqual([0, 'done\n', 1]);
    const old = (await box.run(['job', 'status', kept.json.job_id])).json;
    expect([old.status, old.resumed_by]).toEqual(['unmerged', landed.json.job_id]);
  });

  test('that was merged by hand is noticed', async () => {
    const box = sandbox({ protocol: { test: 'true' } });
    const { json } = await box.run(['run', 'Work']);
    box.git('merge', '-q', json.delivery.branch);
    box.git('branch', '-d', json.delivery.branch);
    const tip = box.git('rev-parse', 'main');
    const retried = await box.run(['run', '--retry', json.task_id]);
    expect([retried.code, retried.json.delivery.outcome]).toEqual([0, 'merged']);
    expect([box.git('rev-parse', 'main'), box.launches]).toEqual([tip, 1]);
  });

  test('runs prepare once for each worktree, and commits neither its products nor copied files', async () => {
    const box = sandbox({
      protocol: {
        ...MERGE,
        test: 'test -f made.txt && test -f .env',
        copy: ['.env'],
        prepare: { command: 'echo >> "$SCRATCH/prepares"; echo made > made.txt', inputs: ['README.md'] },
      },
      coder: 'test -f made.txt && cat .env > "$SIGNALBOX_TASK_ID"',
    });
    box.write('.env', 'SETTING=1\n');
    for (const spec of ['One', 'Two']) expect((await box.run(['run', spec])).code).toBe(0);
    expect(box.read(join(box.scratch, 'prepares'))).toBe('\n\n');
    expect(box.git('ls-files', '.env', 'made.txt')).toBe('');
    box.commit({ 'README.md': 'a changed input' });
    await box.run(['run', 'Three']);
    expect(box.read(join(box.scratch, 'prepares'))).toBe('\n\n\n\n');
  });

  test('is sent back when its own change breaks prepare', async () => {
    const box = sandbox({
      protocol: { ...MERGE, prepare: '! test -f broken' },
      coder: 'echo x > work.txt; if test -f broken; then rm broken; else touch broken; fi',
    });
    const { code, json } = await box.run(['run', 'Work']);
    expect([code, json.attempts]).toEqual([0, 2]);
  });

  test('with criteria that were never red still runs its coder', async () => {
    const box = sandbox({ protocol: MERGE, coder: 'true' });
    const { code, json } = await box.run(['run', 'Work', '--check', 'file-exists: README.md']);
    expect([code, json.delivery.outcome, box.launches]).toEqual([0, 'already_satisfied', 1]);
    expect((await box.run(['run', 'Work'])).json.delivery).toMatchObject({ landed: false, outcome: 'no_changes' });
  });

  test('edits the checkout under --no-isolation, and leaves the rest of it alone', async () => {
    const box = sandbox({ protocol: MERGE });
    box.write('README.md', 'my own edit\n');
    const { code, json } = await box.run(['run', 'Work', '--no-isolation']);
    expect([code, json.delivery.outcome]).toEqual([2, 'in_checkout']);
    expect(box.git('status', '--short')).toBe('M README.md\n?? work.txt');
    expect(box.git('show', '--name-only', '--format=', json.delivery.commit)).toBe('work.txt');
  });

  test('is cancelled by Ctrl-C with its partial work kept', async () => {
    const box = sandbox({ protocol: MERGE, coder: 'echo half > work.txt; touch "$SCRATCH/begun"; sleep 60' });
    const { child, done } = box.start(['run', 'Work', '--json']);
    await waitFor(() => existsSync(join(box.scratch, 'begun')));
    child.kill('SIGINT');
    const { code, stdout } = await done;
    expect([code, box.git('show', `${JSON.parse(stdout).delivery.branch}:work.txt`)]).toEqual([130, 'half']);
  });
});

describe('a conflict', () => {
  const collide = async (coder: string, reworks: number) => {
    const wait = 'touch "$SCRATCH/begun"; until test -f "$SCRATCH/go"; do sleep 0.05; done';
    const box = sandbox({ protocol: { ...MERGE, limits: { reworks } }, coder: `${wait}; ${coder}` });
    const running = box.run(['run', 'Work']);
    await waitFor(() => existsSync(join(box.scratch, 'begun')));
    box.commit({ 'README.md': 'theirs\n' });
    writeFileSync(join(box.scratch, 'go'), '');
    return { box, ...(await running) };
  };

  test('goes back to the coder on the new tip', async () => {
    const { box, code } = await collide(
      'if grep -q "<<<<" README.md; then echo both; else echo ours; fi > new; mv new README.md',
      2,
    );
    expect([code, box.read('README.md'), box.launches]).toEqual([0, 'both\n', 2]);
  });

  test.each([0, 2])('that %i reworks do not resolve leaves the passed work on its branch', async (reworks) => {
    const { box, code, json } = await collide('grep -q "<<<<" README.md || echo ours > README.md', reworks);
    expect([code, json.halt, json.delivery.outcome]).toEqual([2, null, 'merge_conflict_escalated']);
    expect(json.next.map(({ command }: any) => command).join()).toContain('git merge');
    await waitFor(() => box.git('show', `${json.delivery.branch}:README.md`) === 'ours');
    expect([box.read('README.md'), audited(box)]).toEqual(['theirs\n', expect.arrayContaining(['task_unmerged'])]);
  });
});

describe('a retry', () => {
  const blocked = async () => {
    const box = sandbox({
      protocol: { ...MERGE, limits: { attempts: 3, retries: 1 } },
      coder:
        'cat > "$SCRATCH/prompt"; echo $SIGNALBOX_ATTEMPT >> attempts; if grep -q please "$SCRATCH/prompt"; then echo right; else echo wrong; fi > answer.txt',
    });
    const { code, json } = await box.run(['run', 'Answer', ...RIGHT]);
    expect([code, json.attempts, json.halt.halt_type, json.halt.reason]).toEqual([1, 2, 'blocker', 'stalled']);
    return { box, id: json.task_id as string, branch: json.delivery.branch as string, job: json.job_id as string };
  };

  test('with guidance keeps the spec and the work', async () => {
    const { box, job } = await blocked();
    expect((await box.run(['job', 'retry', job, 'please'])).code).toBe(0);
    expect(box.read(join(box.scratch, 'prompt'))).toMatch(/Answer[^]*please/);
    expect(box.read('attempts')).toBe('1\n2\n3\n');
  });

  test('that changes nothing is refused in the end, until the spec is replaced', async () => {
    const { box, id, branch } = await blocked();
    expect((await box.run(['run', '--retry', id])).json.halt.halt_type).toBe('blocker');
    expect((await box.run(['run', '--retry', id, 'try harder'])).json.error.code).toBe('blind_retry');
    const old = box.git('rev-parse', branch);
    expect((await box.run(['run', '--retry', id, '--replace-spec', 'Say it, please', '--fresh-start'])).code).toBe(0);
    expect(box.read('attempts')).toBe('5\n');
    expect(box.git('for-each-ref', '--contains', old, 'refs/signalbox/archive')).not.toBe('');
    expect(audited(box)).toContain('spec_replaced');
  });

  test.each(['branch', 'worktree', 'base'])('judges a fix by hand on the %s before it calls a coder', async (where) => {
    const { box, id, branch } = await blocked();
    const worktree = await waitFor(async () => (await box.run(['task', 'show', id])).json.worktree);
    if (where === 'branch') box.git('checkout', '-q', branch);
    if (where === 'worktree') writeFileSync(join(worktree, 'answer.txt'), 'right\n');
    else box.commit({ 'answer.txt': 'right\n' });
    const { code } = await box.run(['run', '--retry', id]);
    expect([code, box.git('show', 'main:answer.txt'), box.launches]).toEqual([0, 'right', 2]);
    expect(box.git('status', '--short')).toBe('');
  });

  test('begins from the base when the worktree and the branch are both gone', async () => {
    const { box, id, branch } = await blocked();
    rmSync(await waitFor(async () => (await box.run(['task', 'show', id])).json.worktree), { recursive: true });
    box.git('branch', '-D', branch);
    expect((await box.run(['run', '--retry', id, 'please'])).code).toBe(0);
    expect(box.read('attempts')).toBe('3\n');
  });

  test('is refused once the task is abandoned, and prune then frees all it had', async () => {
    const { box, id } = await blocked();
    await box.run(['task', 'abandon', id]);
    expect((await box.run(['run', '--retry', id])).json.ok).toBe(false);
    await waitFor(async () => (await box.run(['prune'])).code === 0 && !box.git('worktree', 'list').includes('\n'));
    expect(box.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  });
});

test('pushes without force, and only adds to what it has pushed', async () => {
  const box = sandbox({ protocol: { test: 'true', delivery: 'push' }, coder: 'echo $SIGNALBOX_ATTEMPT > work.txt' });
  const remote = join(box.folder, 'remote.git');
  box.git('init', '-q', '--bare', remote);
  box.git('remote', 'add', 'origin', remote);
  const { code, json } = await box.run(['run', 'Work']);
  expect([code, json.delivery.outcome]).toEqual([2, 'pushed']);
  expect((await box.run(['run', '--retry', json.task_id, 'More'])).json.delivery.outcome).toBe('pushed');
  expect(box.git('-C', remote, 'show', `${json.delivery.branch}:work.txt`)).toBe('2');
  expect(box.git('-C', remote, 'rev-list', '--count', json.delivery.branch)).toBe('3');
});
