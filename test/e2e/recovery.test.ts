import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import type { AnyStateNode } from 'xstate';
import { taskMachine } from '../../machines/task/chart.js';
import { judgeAnswering } from '../support/judge.js';
import { orchestrators } from '../support/mcp.js';
import { CLAUDE, coderAsClaude } from '../support/mock-claude.js';
import { keepWaking } from '../support/processes.js';
import { Sabotage, sabotagedBuild } from '../support/sabotage.js';
import { sandboxes, waitFor, type Sandbox, type SandboxOptions } from '../support/sandbox.js';

const build = sabotagedBuild();
const over = new AbortController();
afterAll(() => over.abort());
const connect = orchestrators(afterAll);
const sandbox = sandboxes(afterAll);
afterAll(build.remove);

const MERGE = { delivery: 'merge', test: 'test -f work.txt' };
const struck = new Set<string>();
const PATIENCE_MS = 180_000;

/** A story in which the supervisor is killed the moment that it has saved each of these states for the first time. */
function story(
  name: string,
  boundaries: string,
  options: SandboxOptions,
  tell: (box: Sandbox, sabotage: Sabotage) => Promise<void>,
) {
  const told = async () => {
    const box = sandbox({ ...options, cli: build.cli });
    const sabotage = new Sabotage((box.env.SABOTAGE = join(box.scratch, 'sabotage')));
    sabotage.order({ only: `^after (${boundaries})` });
    const ended = new AbortController();
    const waking = keepWaking(box, AbortSignal.any([ended.signal, over.signal]));
    await tell(box, sabotage).finally(() => (ended.abort(), sabotage.standDown(), waking));
    expect((await box.run(['audit', 'verify'])).json).toMatchObject({ valid: true });
    for (const boundary of sabotage.struck) struck.add(boundary);
  };
  test(name, told, PATIENCE_MS);
}

const landings = (box: Sandbox) => box.git('log', '--format=%(trailers:key=Signalbox-Task)', 'main').split('\n').length;

story(
  'a task lands once, with one launch, though the supervisor dies in each state and beside each child',
  'saving (task|train)|starting the child',
  {
    protocol: { ...MERGE, prepare: 'true', validators: [{ id: 'spec', phase: 'pre', command: 'true' }] },
    // The coder is still at work when the next supervisor comes, and the base has moved by then.
    coder: 'until [ -e "$SCRATCH/go" ]; do sleep 0.05; done; echo done > work.txt',
  },
  async (box, sabotage) => {
    const run = box.run(['run', 'Work', '--check', 'shell: test -f work.txt']);
    await waitFor(() => sabotage.struck.has('after starting the child coder') && box.supervisor, 'a successor', 90_000);
    box.commit({ 'other.txt': 'meanwhile' });
    writeFileSync(join(box.scratch, 'go'), '');
    const { code, json } = await run;
    expect([code, json.attempts, box.launches, landings(box), box.read('work.txt')]).toEqual([0, 1, 1, 1, 'done\n']);
    for (const state of ['assembling', 'gating', 'landing'])
      expect(sabotage.struck).toContain(`after saving train ${state}`);
  },
);

story(
  'work that is cancelled, halted and unmerged in turn lands with one launch',
  'saving task (stopping|cancelled|halted|unmerged)',
  { protocol: { ...MERGE, test: 'until [ -e "$SCRATCH/go" ]; do touch "$SCRATCH/testing"; sleep 0.05; done' } },
  async (box) => {
    const { job_id, task_id } = (await box.run(['run', 'Work', '--background'])).json;
    await waitFor(() => box.read('../scratch/testing') !== null);
    expect((await box.run(['job', 'cancel', job_id])).json.status).toBe('cancelled');
    const retry = async (protocol: object) => {
      box.setProtocol({ ...MERGE, ...protocol });
      return (await box.run(['run', '--retry', task_id])).json;
    };
    const validators = [{ id: 'lint', phase: 'post', command: 'exit 127' }];
    expect((await retry({ validators })).halt.halt_type).toBe('validator_error');
    box.write('work.txt', 'in the way');
    expect((await retry({})).delivery.outcome).toBe('checkout_dirty');
    box.git('clean', '-fq');
    expect([(await retry({})).status, box.launches, landings(box)]).toEqual(['completed', 1, 1]);
  },
);

story(
  'a fresh start archives the old work, and a repair gets its slot',
  'saving task (startingOver|awaitingSlot)',
  {
    protocol: { ...MERGE, limits: { attempts: 2 } },
    coder: 'echo $SIGNALBOX_ATTEMPT > try-$SIGNALBOX_ATTEMPT.txt; [ $SIGNALBOX_ATTEMPT -lt 3 ] || echo done > work.txt',
  },
  async (box) => {
    const { task_id, delivery } = (await box.run(['run', 'Work'])).json;
    expect((await box.run(['run', '--retry', task_id, '--fresh-start'])).json.status).toBe('completed');
    expect([box.launches, box.read('try-1.txt'), box.read('try-3.txt')]).toEqual([3, null, '3\n']);
    expect(box.git('for-each-ref', '--contains', delivery.commit, 'refs/signalbox/archive')).not.toBe('');
  },
);

story(
  'a task is pushed with one launch, and then abandoned',
  'saving task (delivering|done|abandoned)',
  { protocol: { ...MERGE, delivery: 'push' } },
  async (box) => {
    box.git('init', '-q', '--bare', '../remote.git');
    box.git('remote', 'add', 'origin', '../remote.git');
    const { delivery, task_id } = (await box.run(['run', 'Work'])).json;
    expect([delivery.outcome, box.launches]).toEqual(['pushed', 1]);
    expect(box.git('ls-remote', 'origin', delivery.branch)).toContain(delivery.commit);
    expect((await box.run(['task', 'abandon', task_id])).json).toMatchObject({ ok: true, state: 'abandoned' });
    await waitFor(() => box.git('for-each-ref', '--contains', delivery.commit, 'refs/signalbox/abandoned'));
  },
);

story(
  'a stalled task is diagnosed and lands with one launch an attempt',
  'saving task (diagnosing|learning)',
  { coder: 'if grep -q "Name it work"; then echo done > work.txt; else echo done > wrok.txt; fi' },
  async (box) => {
    const judge = judgeAnswering(box, { cause: 'code', explanation: 'A typo.', guidance: 'Name it work.txt.' });
    box.setProtocol({ delivery: 'merge', judge });
    const { code, json } = await box.run(['run', 'Work', '--check', 'file-exists: work.txt']);
    expect([code, json.attempts, box.launches]).toEqual([0, 3, 3]);
  },
);

story(
  'a task waits out a usage limit, and spends no attempt on it',
  'saving task waiting',
  { coder: `if mkdir "$SCRATCH/once"; then ${CLAUDE.limitFor(60)}; else echo done > work.txt; ${CLAUDE.done}; fi` },
  async (box, sabotage) => {
    coderAsClaude(box, MERGE);
    const run = box.run(['run', 'Work']);
    await waitFor(() => sabotage.kills.length > 0);
    sabotage.setClockAhead(120_000);
    await waitFor(() => box.supervisor);
    await box.killSupervisor();
    const { code, json } = await run;
    expect([code, json.attempts, box.launches]).toEqual([0, 1, 2]);
  },
);

story(
  "an outside worker's one claim lands",
  'saving task outside',
  { protocol: { ...MERGE, coder: { agent: 'external' } } },
  async (box) => {
    const mcp = await connect(box);
    const run = box.run(['run', 'Work']);
    const claim = async () => {
      const answer = await mcp.ask('claim_task', { idempotency_key: 'one' });
      return answer.ok && answer;
    };
    const { worktree, capability } = await waitFor(claim);
    writeFileSync(join(worktree, 'work.txt'), 'done');
    await mcp.call('task_result', { capability, receipt: {} });
    const { code, json } = await run;
    expect([code, json.attempts, landings(box)]).toEqual([0, 1, 1]);
  },
);

test('those stories kill it in every state of the task machine that has an effect', () => {
  const working = (node: AnyStateNode): string[] =>
    node.meta?.effect ? [node.path.join('.')] : Object.values(node.states).flatMap(working);
  const wasStruck = (state: string) => [...struck].some((each) => each.startsWith(`after saving task ${state}`));
  expect([...working(taskMachine.root), 'delivering.onTrain'].filter((state) => !wasStruck(state))).toEqual([]);
});
