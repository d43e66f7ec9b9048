import { afterEach, describe, expect, test } from '@jest/globals';
import { orchestrators } from '../support/mcp.js';
import { actions, coded, CODER, leave, made, named, seen, statuses, task, writePlan } from '../support/plans.js';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';
import { sh } from './scenes.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);
const RUN = ['run', '--plan', 'p'];
const BRANCH = 'signalbox/plan/p';
/** A task named `set…` also writes its name into the file `shared`. */
const coder = `${CODER}\ncase $name in set*) echo $name > shared ;; esac`;
const project = (delivery: string) => sandbox({ coder, protocol: { delivery, test: 'true', limits: { attempts: 1 } } });
const follow = (box: Sandbox, { command }: any) => box.run(command.split(' ').slice(1));
const subjects = (box: Sandbox) => box.git('log', '--reverse', '--format=%s', 'main').split('\n');

function commitFile(box: Sandbox, path: string, content = ''): void {
  box.write(path, content);
  box.git('add', path);
  box.git('commit', '-q', '-m', `Write ${path}`);
}

describe('a criterion that a later task undoes', () => {
  const tasks = (mark = '') => [
    task('set1', { hints: `[grep: set1 in shared] ${mark}` }),
    task('b', { needs: ['set1'] }),
    task('set2', { needs: ['b'] }),
    task('d', { needs: ['set2'] }),
  ];

  test('stops the plan and names the commit, until it is marked [once]', async () => {
    const box = project('merge');
    writePlan(box, 'p', ...tasks());
    const { code, json } = await box.run(RUN);
    expect([code, json.halt.halt_type, json.halt.reason]).toEqual([5, 'escalate', 'criterion_undone']);
    const culprit = named(json, 'set2').delivery.commit.slice(0, 12);
    const again = await box.text(RUN);
    expect([again.code, again.stdout]).toEqual([
      5,
      expect.stringContaining(`of set1 was undone by ${culprit} (Do set2)`),
    ]);
    expect((await box.text(['plan', 'status', 'p'])).stdout).toMatch(/set1 +completed +1 +0\/1/);
    expect(named((await box.run(['job', 'status', json.job_id])).json, 'set1').criteria[0].passed).toBe(false);
    expect((await box.run(['task', 'show', named(json, 'set1').task_id])).json.criteria[0].passed).toBe(false);

    writePlan(box, 'p', ...tasks('[once]'));
    const excused = await (await connect(box)).finish('run_plan', { plan_name: 'p' });
    expect(excused.halt?.reason).toBe('criterion_undone');
    const marked = await follow(box, json.next[0]);
    expect([marked.code, box.launches, named(marked.json, 'set1').job_id]).toEqual([0, 4, named(json, 'set1').job_id]);
  });

  test('keeps the branch from being delivered or landed, until a task mends it', async () => {
    const box = project('branch');
    writePlan(box, 'p', ...tasks());
    const { code, json } = await box.run(RUN);
    expect([code, actions(json)]).toEqual([5, ['run_plan']]);
    expect([(await box.run(['land', 'p'])).json.delivery.outcome, made(box)]).toEqual(['gate_failed', []]);
    writePlan(box, 'p', ...tasks(), task('set1-again'));
    const mended = await box.run(RUN);
    expect([mended.code, named(mended.json, 'set1').criteria[0].passed, box.launches]).toEqual([2, true, 5]);
    expect((await box.run(['land', 'p'])).code).toBe(0);
  });
});

describe('a base whose history is rewritten', () => {
  test('by a reset mid-plan stops the plan, and a person lands the work again', async () => {
    const box = project('merge');
    writePlan(box, 'p', task('a', { hints: '[file-exists: a.txt] [once]' }), task('slow', { needs: ['a'] }));
    const running = box.run(RUN);
    await seen(box, 'began-slow');
    box.git('reset', '--hard', 'HEAD~1');
    leave(box, 'go');
    const { code, json } = await running;
    const { task_id, halt, delivery } = named(json, 'a');
    expect([code, statuses(json), halt.reason]).toEqual([5, { a: 'blocked', slow: 'completed' }, 'work_removed']);
    expect([delivery.landed, made(box, delivery.branch), (await box.run(RUN)).code]).toEqual([false, ['a'], 5]);

    await onTerminal(box, ['authorize', task_id, '--proceed'], ['y']);
    await waitFor(async () => (await box.run(['plan', 'status', 'p'])).json.status === 'completed');
    expect([made(box), coded(box)]).toEqual([
      ['a', 'slow'],
      ['a', 'slow'],
    ]);
  });

  test.each<[string, number, (box: Sandbox) => void]>([
    ['a new message', 0, (box) => box.git('commit', '--amend', '-m', 'Mine')],
    ['a rebase', 0, (box) => box.git('rebase', '--force-rebase', '--signoff', 'HEAD~2')],
    [
      'a squash',
      0,
      (box) => [box.git('reset', '--soft', 'HEAD~2'), box.git('commit', '-m', 'Both'), commitFile(box, 'shared')],
    ],
    [
      'an amend that keeps only the message',
      5,
      (box) => [box.git('revert', '-n', 'HEAD'), box.git('commit', '--amend', '--no-edit', '--allow-empty')],
    ],
  ])('by %s gives exit %i', async (_, code, rewrite) => {
    const box = project('merge');
    writePlan(box, 'p', task('set1'), task('set2', { needs: ['set1'], hints: '[file-exists: set2.txt] [once]' }));
    await box.run(RUN);
    rewrite(box);
    expect([(await box.run(RUN)).code, box.launches]).toEqual([code, 2]);
  });
});

test('work that was amended, with a new message, still counts as landed', async () => {
  const box = project('merge');
  writePlan(box, 'p', task('a'));
  await box.run(RUN);
  sh(box, 'echo polished > a.txt; git commit -qa --amend -m Polished');
  expect([(await box.run(RUN)).code, box.launches]).toEqual([0, 1]);
});

describe('land', () => {
  test('runs the criteria that are not marked [once]', async () => {
    const box = project('branch');
    const plan = (mark: string) => writePlan(box, 'p', task('a', { hints: `[shell: cat a.txt README.md] ${mark}` }));
    plan('');
    await box.run(RUN);
    box.git('mv', 'README.md', 'OTHER.md');
    box.git('commit', '-m', 'Rename');
    const { code, json } = await box.run(['land', 'p']);
    expect([code, json.delivery.detail, made(box)]).toEqual([2, expect.stringContaining('criterion:a/c1'), []]);
    plan('[once]');
    await box.run(RUN);
    expect([(await box.run(['land', 'p'])).code, subjects(box)]).toEqual([0, ['Start', 'Rename', 'Do a']]);
  });

  test("brings only the tasks' commits, and each only once", async () => {
    const box = project('branch');
    commitFile(box, 'secret.txt');
    const tasks = [task('set1'), task('set2', { needs: ['set1'] })];
    writePlan(box, 'p', ...tasks);
    await box.run(RUN);
    box.git('rm', 'secret.txt');
    box.git('commit', '--amend', '--allow-empty', '-m', 'Amended');
    const { code, json } = await box.run(['land', 'p']);
    expect([code, made(box), subjects(box)]).toEqual([0, ['set1', 'set2'], ['Start', 'Amended', 'Do set1', 'Do set2']]);
    expect(named(json, 'set2').delivery.commit).toBe(box.git('rev-parse', 'main'));

    commitFile(box, 'shared', 'mine');
    writePlan(box, 'p', ...tasks, task('c'));
    expect([(await box.run(RUN)).code, (await box.run(['land', 'p'])).code]).toEqual([2, 0]);
    expect([subjects(box).slice(4), box.read('shared')]).toEqual([['Write shared', 'Do c'], 'mine']);
  });

  test('takes a conflict that was settled by hand on the branch, without the merge', async () => {
    const box = project('branch');
    writePlan(box, 'p', task('set1'));
    await box.run(RUN);
    commitFile(box, 'shared', 'mine');
    expect((await box.run(['land', 'p'])).json.delivery.outcome).toBe('merge_conflict_escalated');
    box.git('switch', BRANCH);
    box.git('merge', '-X', 'theirs', 'main');
    box.git('switch', 'main');
    expect([(await box.run(['land', 'p'])).code, box.read('shared')]).toEqual([0, 'mine']);
    expect(subjects(box)).toEqual(['Start', 'Write shared', 'Do set1']);
  });

  describe.each(['as it was', 'amended'])('with a base that is %s', (base) => {
    test.each([
      ['in a merge', 'git merge -q --no-commit main; echo fixed > a.txt; git commit -qam Merge'],
      ['after a merge', 'git merge -q --no-edit main; echo fixed > a.txt; git commit -qam Fix'],
      [
        'for a conflict',
        'git switch -q main; echo mine > a.txt; git add a.txt; git commit -qm Mine; git switch -q -; git merge main || echo fixed > a.txt; git commit -qam Merge',
      ],
    ])("brings a person's fix %s", async (_, fix) => {
      const box = project('branch');
      box.write('.git/info/exclude', '.signalbox/plans');
      box.commit({ 'kept.txt': 'kept', 'secret.txt': 'secret' });
      writePlan(box, 'p', task('a'));
      await box.run(RUN);
      if (base === 'amended') sh(box, 'git rm -q secret.txt; git commit -q --amend -m Amended');
      commitFile(box, 'later.txt');
      sh(box, `git switch -q ${BRANCH}; ${fix}; git switch -q main`);
      expect([(await box.run(['land', 'p'])).code, box.read('a.txt')]).toEqual([0, 'fixed\n']);
      expect(made(box)).toEqual(['a', 'kept', 'later', ...(base === 'amended' ? [] : ['secret'])]);
      expect([box.git('rev-list', '--merges', 'main'), (await box.run(RUN)).code]).toEqual(['', 0]);
    });
  });

  test("brings the fix on a task's branch that was merged by hand", async () => {
    const box = sandbox({ coder, protocol: { test: 'true', limits: { attempts: 1, reworks: 0 } } });
    writePlan(box, 'p', task('set1'), task('set2'));
    const { json } = await box.run(RUN);
    const { task_id, delivery } = json.tasks.find(({ status }: any) => status === 'unmerged');
    box.git('switch', delivery.branch);
    commitFile(box, 'fix.txt');
    box.git('switch', BRANCH);
    box.git('merge', '-X', 'ours', delivery.branch);
    box.git('switch', 'main');
    const retried = (await box.run(['run', '--retry', task_id])).json;
    expect((await box.run(['job', 'wait', retried.parent_job_id])).json.delivery.outcome).toBe('kept');
    expect([(await box.run(['land', 'p'])).code, made(box)]).toEqual([0, ['fix', 'set1', 'set2']]);
  });

  test('brings the work that a reset of the plan left on the branch', async () => {
    const box = project('branch');
    writePlan(box, 'p', task('a'));
    await box.run(RUN);
    await box.run([...RUN, '--reset']);
    expect([(await box.run(['land', 'p'])).code, made(box), box.launches]).toEqual([0, ['a'], 1]);
  });
});

test('a deleted task stays out of a branch that the base was merged into', async () => {
  const box = project('branch');
  writePlan(box, 'p', task('gone'), task('b', { needs: ['gone'] }));
  await box.run(RUN);
  commitFile(box, 'later.txt');
  await box.run(RUN);
  expect(box.git('rev-list', '--merges', BRANCH)).not.toBe('');
  writePlan(box, 'p', task('b'));
  await box.run(RUN);
  expect([(await box.run(['land', 'p'])).code, made(box)]).toEqual([0, ['b', 'later']]);
});

test.each([
  ['passed', 'branch', 'gone'],
  ['blocked', 'merge', 'bad'],
])('a %s task that is deleted from its plan is archived, and never lands', async (_, delivery, name) => {
  const box = sandbox({ coder, protocol: { delivery, test: 'true', limits: { attempts: 1, concurrency: 1 } } });
  writePlan(box, 'p', task(name), task('b'));
  const old = named((await box.run(RUN)).json, name);
  writePlan(box, 'p', task('b'));
  const rerun = await box.run(RUN);
  expect(made(box, rerun.json.delivery.branch)).toEqual(['b']);
  await waitFor(() =>
    box.git('for-each-ref', '--contains', old.delivery.commit, `refs/signalbox/archive/${old.task_id}`),
  );
  expect((await box.run(['task', 'show', old.task_id])).json.state).toBe('abandoned');
  expect((await box.text(['status'])).stdout).not.toContain(old.task_id);
  expect((await box.run(['run', '--retry', old.task_id, 'please'])).json.error).toBeDefined();
  if (delivery === 'branch') expect((await box.run(['land', 'p'])).code).toBe(0);
  expect([subjects(box), box.launches]).toEqual([['Start', 'Do b'], 2]);
});
