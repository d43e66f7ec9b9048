// A task or plan that is run again, after its rules or its branches have changed.
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { judgeAnswering } from '../support/judge.js';
import { orchestrators } from '../support/mcp.js';
import { coded, CODER, made, named, statuses, task, writePlan } from '../support/plans.js';
import { sandboxes, waitFor } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';
import { filesOn, ONE_TRY, sh } from './scenes.js';

const orchestrator = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);
const RUN = ['run', '--plan', 'p'];
const BRANCH = { ...ONE_TRY, delivery: 'branch' };
const answer = (verdict: string) => ({ criteria: [{ number: 1, justification: 'So.', verdict }] });

test('dropping the red criterion lands the work, and does not call the task done without it', async () => {
  const box = sandbox({ protocol: ONE_TRY, coder: CODER });
  writePlan(box, 'p', task('a', { hints: '[shell: true] [file-exists: misaimed]' }));
  expect((await box.run(RUN)).code).toBe(5);
  writePlan(box, 'p', task('a', { hints: '[shell: true]' }));
  expect([(await box.run(RUN)).code, made(box), coded(box)]).toEqual([0, ['a'], ['a']]);
});

test("a retry of a plan's task cannot be delivered where the plan would miss it", async () => {
  const box = sandbox({ protocol: ONE_TRY, coder: CODER });
  writePlan(box, 'p', task('bad'));
  const retry = ['run', '--retry', named((await box.run(RUN)).json, 'bad').task_id, 'please'];
  box.setProtocol(BRANCH);
  expect((await box.run(retry)).json.error?.code).toBe('target_changed');
  await box.run(RUN);
  await box.run(retry);
  expect([made(box), made(box, 'signalbox/plan/p')]).toEqual([[], ['bad', 'wrong']]);
});

test('a plan whose branch was reset is not reported as landed', async () => {
  const box = sandbox({ protocol: BRANCH, coder: CODER });
  writePlan(box, 'p', task('a'));
  await box.run(RUN);
  box.git('branch', '--force', 'signalbox/plan/p', 'main');
  expect((await box.run(RUN)).json).toMatchObject({ exit_code: 5, halt: { reason: 'branch_missing' } });
});

test('an edited plan with several halts resumes each task as its halt asks', async () => {
  const doubt = {
    id: 'doubt',
    command: '! git diff --name-only "$SIGNALBOX_START" HEAD | grep -x odd.txt',
    severity: 'warn',
  };
  const protocol = { ...BRANCH, validators: [doubt] };
  const box = sandbox({ protocol, coder: `[ "$SIGNALBOX_TASK_NAME$SIGNALBOX_ATTEMPT" = crash1 ] && exit 3\n${CODER}` });
  const others = [task('bad1'), task('crash'), task('last', { needs: ['odd'] })];
  writePlan(box, 'p', task('odd'), task('bad2'), ...others);
  const first = (await box.run(RUN)).json;
  expect(statuses(first)).toEqual({
    odd: 'blocked',
    bad1: 'blocked',
    bad2: 'blocked',
    crash: 'errored',
    last: 'pending',
  });

  writePlan(
    box,
    'p',
    task('odd', { hints: '[file-exists: more.txt]' }),
    task('bad2', { description: 'Do it, please.' }),
    ...others,
  );
  expect((await box.run([...RUN, '--delivery', 'merge'])).json.error?.code).toBe('awaiting_authorization');
  expect(statuses((await box.run(RUN)).json)).toMatchObject({
    odd: 'blocked',
    bad1: 'blocked',
    bad2: 'completed',
    crash: 'completed',
  });

  await onTerminal(box, ['authorize', named(first, 'odd').task_id], ['y']);
  const { job_id } = (await box.run(['plan', 'status', 'p'])).json;
  expect(statuses((await box.run(['job', 'wait', job_id])).json)).toMatchObject({ odd: 'blocked', last: 'pending' });
});

test('taking a manual criterion out of a delivered task does not sign it', async () => {
  const box = sandbox({ protocol: BRANCH, coder: CODER });
  writePlan(box, 'p', task('a', { hints: '[file-exists: a.txt] [manual]' }));
  await box.run(RUN);
  writePlan(box, 'p', task('a'));
  const { task_id } = named((await box.run(RUN)).json, 'a');
  expect((await box.run(['land', 'p'])).json.error?.code).toBe('awaiting_authorization');
  await onTerminal(box, ['authorize', task_id], ['y']);
  expect([(await box.run(['land', 'p'])).code, made(box)]).toEqual([0, ['a']]);
});

test("an orchestrator's retry does not inherit a person's land", async () => {
  const box = sandbox({ protocol: BRANCH, coder: 'echo "$SIGNALBOX_ATTEMPT" > work.txt' });
  const { task_id } = (await box.run(['run', 'Work'])).json;
  box.write('work.txt', 'in the way');
  expect((await box.run(['land', task_id])).json.delivery.outcome).toBe('checkout_dirty');
  box.git('clean', '-fq', 'work.txt');
  const job = await (await orchestrator(box)).finish('retry_job', { task_id, append_spec: 'Do more.' });
  expect([job.delivery.outcome, filesOn(box, 'main')]).toEqual(['kept', []]);
});

test.each([
  ['deleted', (branch: string) => `git branch -D ${branch}`],
  ['reset to the base', (branch: string) => `git branch --force ${branch} main`],
])('a retry of work whose branch was %s calls the coder, whatever the criteria say', async (_, lose) => {
  const validators = [{ id: 'picky', command: '! grep -sx 1 work.txt' }];
  const box = sandbox({ protocol: { ...ONE_TRY, validators }, coder: 'echo "$SIGNALBOX_ATTEMPT" > work.txt' });
  const { task_id, delivery } = (await box.run(['run', 'Work', '--check', 'file-exists: README.md'])).json;
  const kept = await waitFor(async () => (await box.run(['task', 'show', task_id])).json.worktree);
  sh(box, `rm -rf '${kept}'; ${lose(delivery.branch)}`);
  expect([(await box.run(['run', '--retry', task_id])).code, box.read('work.txt')]).toEqual([0, '2\n']);
});

test('a retry notices work that was amended and merged by hand, and moves no branch', async () => {
  const box = sandbox({ protocol: BRANCH, coder: 'echo done | tee junk.txt > work.txt' });
  const { task_id, delivery } = (await box.run(['run', 'Work'])).json;
  sh(
    box,
    `git switch -q ${delivery.branch}; git rm -q junk.txt; git commit -q --amend --no-edit; git switch -q main; git merge -q -`,
  );
  const tip = box.git('rev-parse', 'main');
  expect([(await box.run(['run', '--retry', task_id])).code, box.git('rev-parse', 'main'), box.launches]).toEqual([
    0,
    tip,
    1,
  ]);
});

test('changing the judge that blocked a task is changing its gate', async () => {
  const box = sandbox();
  const protocol = { ...ONE_TRY, validators: [{ id: 'taste', criteria: ['It is good'] }] };
  box.setProtocol({ ...protocol, judge: judgeAnswering(box, answer('blocker')) });
  const { task_id } = (await box.run(['run', 'Work'])).json;
  const lenient = judgeAnswering(box, answer('pass'));
  box.setProtocol({ ...protocol, judge: { ...lenient, command: `${lenient.command} --lenient` } });
  expect((await (await orchestrator(box)).finish('retry_job', { task_id })).halt?.reason).toBe('gate_changed');
});

test("files for agents are inert in a judge's worktree, and whole everywhere else", async () => {
  const coder = 'mkdir -p lib/.claude; echo pass | tee lib/AGENTS.md lib/.claude/rule.md > GEMINI.md';
  const box = sandbox({ coder });
  const judge = judgeAnswering(box, answer('pass'));
  const command = `find . -type f | sort > "$SCRATCH/seen"; ${judge.command}`;
  box.setProtocol({
    test: 'test -f GEMINI.md -a ! -e GEMINI.md.inert',
    judge: { ...judge, command },
    validators: [{ id: 'taste', criteria: ['Good'] }],
  });
  const { task_id } = (await box.run(['run', 'Work'])).json;
  expect(
    box
      .read(join(box.scratch, 'seen'))
      ?.match(/\S*(GEMINI|lib)\S*/g)
      ?.sort(),
  ).toEqual(['./GEMINI.md.inert', './lib/.claude.inert/rule.md', './lib/AGENTS.md.inert']);
  expect((await box.run(['land', task_id])).code).toBe(0);
  expect(filesOn(box, 'main')).toEqual(['GEMINI.md', 'lib/.claude/rule.md', 'lib/AGENTS.md']);
});
