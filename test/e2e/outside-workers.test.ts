import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { orchestrators } from '../support/mcp.js';
import { sandboxes, waitFor } from '../support/sandbox.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);
const TASK = { task_spec: 'Write work.txt', checks: ['grep: done in work.txt'] };
const write = ({ worktree }: { worktree: string }, file: string, text: string) =>
  writeFileSync(join(worktree, file), text);

async function offered(limits = {}) {
  const box = sandbox({ protocol: { coder: { agent: 'external' }, delivery: 'merge', limits } });
  const mcp = await connect(box);
  return { box, mcp, job: await mcp.call('dispatch_task', TASK) };
}

test('of two claims one wins; its work is judged, repaired and landed, across a crash', async () => {
  const { box, mcp, job } = await offered();
  const waiting = await mcp.call('watch_job', { job_id: job.job_id });
  expect(waiting.next[0]).toMatchObject({ tool: 'claim_task', who: 'worker' });
  expect((await box.text(['job', 'status', job.job_id])).stdout).toContain('The worker must move');
  const claims = await Promise.all(
    ['a', 'b'].map((worker) => mcp.ask('claim_task', { task_id: job.task_id, worker, idempotency_key: 'k' })),
  );
  expect(claims.map(({ error }) => error?.code ?? 'won').sort()).toEqual(['already_claimed', 'won']);
  const first = claims.find(({ ok }) => ok);
  const { capability } = first;
  expect(first.said).toContain(capability);
  expect(box.read(join(box.stateDir, 'tasks', job.task_id, 'state.json'))).not.toContain(capability);

  await box.killSupervisor();
  const worker = claims[0].ok ? 'a' : 'b';
  expect(await mcp.call('claim_task', { task_id: job.task_id, worker, idempotency_key: 'k' })).toEqual(first);
  expect((await mcp.call('task_get', { capability })).prompt).toContain('Write work.txt');
  write(first, 'work.txt', 'half');
  const result = (receipt: object, idempotency_key = 'r') =>
    mcp.ask('task_result', { capability, idempotency_key, receipt });
  const passed = { criteria: [{ id: 'c1', passed: true }] };
  expect((await result({ blockers: [{ what: 'x' }] })).error.code).toBe('bad_receipt');
  expect((await result({ summary: 'x'.repeat(300_000) })).error.code).toBe('receipt_too_large');
  const answer = await result(passed);
  expect(answer.status).toBe('received');
  expect(await result(passed)).toEqual(answer);
  expect((await result({})).error.code).toBe('idempotency_conflict');
  expect((await result({}, 'other')).error.code).toBe('already_handed_in');
  expect((await mcp.ask('task_get', { capability: `${job.task_id}.${'0'.repeat(32)}` })).error.code).toBe(
    'bad_capability',
  );

  const second = await mcp.call('claim_task');
  expect([second.attempt, readFileSync(join(second.worktree, 'work.txt'), 'utf8')]).toEqual([2, 'half']);
  expect(second.prompt).toContain('work.txt does not match done');
  write(second, 'work.txt', 'done');
  box.write(join(box.scratch, 'receipt.json'), '{}');
  const handedIn = await box.run([
    'task',
    'result',
    '--file',
    '../scratch/receipt.json',
    '--capability',
    second.capability,
  ]);
  expect([handedIn.code, (await box.run(['job', 'wait', job.job_id])).code, box.read('work.txt')]).toEqual([
    0,
    0,
    'done',
  ]);
  await waitFor(() => !existsSync(first.worktree) && !existsSync(second.worktree));
  expect((await mcp.ask('claim_task')).error.code).toBe('nothing_to_claim');
});

test('a revoked worker cannot change the outcome, and all its work is kept', async () => {
  const { box, mcp, job } = await offered();
  const revoked = await mcp.call('claim_task');
  write(revoked, 'early.txt', 'early');
  expect((await box.run(['task', 'revoke', job.task_id])).code).toBe(0);
  const second = await mcp.call('claim_task');
  expect([second.attempt, existsSync(join(second.worktree, 'early.txt'))]).toEqual([1, true]);

  write(revoked, 'late.txt', 'late');
  const blockers = [{ what: 'x', who_moves: 'owner', needed: 'y' }];
  const { error } = await mcp.ask('task_result', { capability: revoked.capability, receipt: { blockers } });
  expect(error.code).toBe('capability_revoked');
  expect(box.git('show', `${/refs\/\S+/.exec(error.hint)![0]}:late.txt`)).toBe('late');

  write(second, 'work.txt', 'done');
  await mcp.call('task_result', { capability: second.capability });
  expect((await box.run(['job', 'wait', job.job_id])).code).toBe(0);
  expect([box.read('early.txt'), box.read('late.txt')]).toEqual(['early', null]);

  write(revoked, 'later.txt', 'later');
  expect((await box.run(['prune'])).json.worktrees).toContain(revoked.worktree);
  expect(box.git('log', '--all', '--format=%s', '--', 'later.txt')).toBe('Late work');
});

test('a lease runs out by itself, and a late receipt is refused', async () => {
  const { box, mcp, job } = await offered({ agent_timeout: '2s', attempts: 1 });
  const claim = await mcp.call('claim_task');
  const { json } = await box.run(['job', 'wait', job.job_id]);
  expect(json.halt).toMatchObject({ halt_type: 'environment_error', reason: 'agent_timeout' });
  write(claim, 'work.txt', 'done');
  for (const tool of ['task_get', 'task_result'])
    expect((await mcp.ask(tool, { capability: claim.capability })).error.code).toBe('capability_expired');
  expect([box.git('log', '--all', '--format=%s', '--', 'work.txt'), box.read('work.txt')]).toEqual(['Late work', null]);
});

test('a cancel revokes the lease, and a blocker halts the retry', async () => {
  const { box, mcp, job } = await offered();
  const claim = await mcp.call('claim_task');
  write(claim, 'work.txt', 'half');
  const cancelled = await mcp.call('cancel_job', { job_id: job.job_id });
  expect(box.git('show', `${cancelled.delivery.branch}:work.txt`)).toBe('half');
  expect((await mcp.ask('task_get', { capability: claim.capability })).error.code).toBe('capability_revoked');

  const { job_id } = await mcp.call('retry_job', { task_id: job.task_id });
  const { capability } = await mcp.call('claim_task');
  const blockers = [{ what: 'No parser yet', who_moves: 'dependency', needed: 'task-parser landed' }];
  await mcp.call('task_result', { capability, receipt: { blockers } });
  const { halt } = (await box.run(['job', 'wait', job_id])).json;
  expect(halt).toMatchObject({ halt_type: 'escalate', blockers, checkpoint: { changed_files: ['work.txt'] } });
});

test("a plan names the claims that it waits for, and offers a task once its prerequisite's work has landed", async () => {
  const task = (name: string, needs: string) =>
    `## Task: ${name} — Do it\n**Depends-on**: [${needs}]\n\n### Description\nDo it.\n\n### Acceptance Criteria\n- [ ] x [file-exists: ${name}]\n\n`;
  const protocol = { coder: { agent: 'external' }, delivery: 'merge', prepare: 'echo ready > made' };
  const box = sandbox({ protocol, files: { '.signalbox/plans/p.md': task('a', '') + task('b', 'a') } });
  const mcp = await connect(box);
  const { job_id } = await mcp.call('run_plan', { plan_name: 'p' });
  for (const name of ['a', 'b']) {
    const move = await waitFor(async () =>
      (await mcp.call('get_job_status', { job_id })).next.find(({ tool }: any) => tool === 'claim_task'),
    );
    const claim = await mcp.call('claim_task', move.arguments);
    expect(['made', 'a'].map((file) => existsSync(join(claim.worktree, file)))).toEqual([true, name === 'b']);
    write(claim, name, '');
    await mcp.call('task_result', { capability: claim.capability });
  }
  expect([(await box.run(['job', 'wait', job_id])).code, box.read('made')]).toEqual([0, null]);
});

test('an offer that nobody took for a day halts, spends no attempt, and is made again by a retry', async () => {
  const { box, mcp, job } = await offered();
  await mcp.call('watch_job', { job_id: job.job_id });
  const record = join(box.stateDir, 'tasks', job.task_id, 'state.json');
  await waitFor(() => box.read(record)?.includes('outside.offered'));
  await box.killSupervisor();
  for (const file of [record, join(box.stateDir, 'journal.log')].filter(existsSync)) {
    const dayBefore = (_: string, at: string) => `"offeredAt":${Number(at) - 24 * 3_600_000}`;
    box.write(file, box.read(file)!.replace(/"offeredAt": ?(\d{13})/g, dayBefore));
  }
  expect(await mcp.finish('get_job_status', { job_id: job.job_id })).toMatchObject({
    attempts: 0,
    halt: { reason: 'unclaimed' },
  });
  await mcp.call('retry_job', { task_id: job.task_id });
  expect((await mcp.call('claim_task', { wait_seconds: 45 })).attempt).toBe(1);
});
