import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { orchestrators } from '../support/mcp.js';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);

const pre = (command: string, severity = 'blocker') => ({
  validators: [{ id: 'spec', phase: 'pre', severity, command: `echo >> "$SCRATCH/asked"; ${command}` }],
});
const HELD = 'until [ -e "$SCRATCH/go" ]; do sleep 0.05; done';
const timesAsked = (box: Sandbox): number => box.read(join(box.scratch, 'asked'))?.length ?? 0;

test('each answer on a spec has its exit code, and no coder or job is started', async () => {
  const box = sandbox();
  const outcome = async (protocol: Record<string, unknown>) => {
    box.setProtocol(protocol);
    const { code, json } = await box.run(['validate', 'Drop the table']);
    return [code, json.status ?? json.error.code, json.checked];
  };
  expect(await outcome({})).toEqual([0, 'pass', false]);
  box.write(join(box.stateDir, 'verdicts'), 'not a folder');
  expect(await outcome(pre('true'))).toEqual([4, 'internal_error', false]);
  expect(await outcome(pre('exit 1', 'warn'))).toEqual([2, 'escalate', true]);
  expect(await outcome(pre('exit 127'))).toEqual([3, 'validator_error', true]);
  expect(await outcome({ ...pre('true'), prepare: 'false' })).toEqual([3, 'validator_error', false]);
  expect((await outcome({ unknown_key: 1 }))[0]).toBe(3);

  box.setProtocol(pre('echo "Never: $SIGNALBOX_SPEC"; exit 1'));
  const { code, stdout } = await box.text(['validate', 'Drop the table']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('Never: Drop the table')]);
  expect((await box.text(['validate', '--phase', 'pre'])).code).toBe(64);
  expect([box.launches, (await box.run(['job', 'list'])).json.jobs]).toEqual([0, []]);
});

test("the checkout's changes are judged whether committed or not, and are left as they are", async () => {
  const box = sandbox({ protocol: { base: 'main', test: '! grep -qs bad notes.txt', protected: ['locked/**'] } });
  const failed = async () => {
    const { code, json } = await box.run(['validate']);
    return [
      code,
      json.validator_results.filter((each: any) => each.severity !== 'pass').map((each: any) => each.validator_id),
    ];
  };
  box.git('switch', '-qc', 'topic');
  box.write('notes.txt', 'good');
  expect(await failed()).toEqual([0, []]);
  box.commit({ 'locked/file': 'changed' });
  box.write('notes.txt', 'bad');
  expect(await failed()).toEqual([1, ['scope', 'test']]);
  expect(box.git('status', '--porcelain')).toBe('M notes.txt');
});

test('dispatch joins a validation that is under way, and reuses one that has ended', async () => {
  const box = sandbox({ protocol: pre(HELD) });
  const mcp = await connect(box);
  const validation = mcp.call('validate_task', { task_spec: 'Work' });
  await waitFor(() => timesAsked(box) === 1);
  const { job_id } = await mcp.call('dispatch_task', { task_spec: 'Work' });
  await waitFor(async () => (await mcp.call('get_job_status', { job_id })).state === 'judgingSpec');
  box.write(join(box.scratch, 'go'), '');
  expect((await validation).status).toBe('pass');
  await mcp.finish('get_job_status', { job_id });
  await mcp.finish('dispatch_task', { task_spec: 'Work' });
  expect([timesAsked(box), box.launches]).toEqual([1, 2]);

  await mcp.finish('dispatch_task', { task_spec: 'Other work' });
  expect(timesAsked(box)).toBe(2);
});

test('a validation outlives a crash of the supervisor, and leaves nothing behind', async () => {
  const box = sandbox({ protocol: pre(HELD) });
  const validation = box.run(['validate', 'Work']);
  await waitFor(() => timesAsked(box) === 1);
  await box.killSupervisor();
  await waitFor(() => timesAsked(box) === 2);
  box.write(join(box.scratch, 'go'), '');
  expect((await validation).code).toBe(0);
  await waitFor(() => readdirSync(join(box.stateDir, 'errands')).length === 0);
});

test("a validation has no job, so its judge's cost is kept in the audit log", async () => {
  const box = sandbox({
    protocol: { judge: { agent: 'claude' }, validators: [{ id: 'spec', phase: 'pre', criteria: ['Clear'] }] },
  });
  box.script('claude', `echo '{"type":"result","is_error":false,"result":"Hm.","total_cost_usd":0.25}'`);
  expect((await box.run(['validate', 'Work'])).json.cost.total_usd).toBe(0.5);
  const entry = JSON.parse(box.read(join(box.stateDir, 'audit.log'))!);
  expect(entry).toMatchObject({ event: 'validated', data: { usage: [{ cost: 0.25 }, { cost: 0.25 }] } });
  expect((await box.run(['audit', 'verify'])).json.valid).toBe(true);
});
