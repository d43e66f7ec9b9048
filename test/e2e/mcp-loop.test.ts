import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { jobSchema } from '../../src/operations/views/job.js';
import { Orchestrator, TRANSPORTS } from '../support/mcp.js';
import { Sandbox } from '../support/sandbox.js';

/** Makes the files that its prompt asks for with MAKE. */
const CODER = `for name in $(grep -o 'MAKE [a-z]*' | cut -c6-); do echo made > "$name.txt"; done; echo working`;
const validator = (id: string, word: string, code: number, severity = 'blocker') => ({
  ...{ id, severity, phase: 'pre' },
  command: `case "$SIGNALBOX_SPEC" in *${word}*) echo "${id} objects"; exit ${code};; esac`,
});
const PROTOCOL = { delivery: 'merge', limits: { attempts: 1, retries: 1 } };
const making = (name: string) => ({ spec: `MAKE ${name}`, checks: [`file-exists: ${name}.txt`] });
const toolsOf = (view: any): string[] => view.next.map((move: any) => move.tool ?? move.command);

describe.each(TRANSPORTS)('an orchestrator over %s', (transport) => {
  let box: Sandbox;
  const mcp = new Orchestrator();
  const onMain = (): string[] => box.git('ls-tree', '--name-only', 'main').split('\n');
  const dispatch = (task_spec: string, name: string) =>
    mcp.finish('dispatch_task', { task_spec, checks: making(name).checks });

  beforeAll(async () => {
    box = new Sandbox({ coder: CODER, protocol: PROTOCOL });
    await mcp.connect(box, { transport });
  });
  afterAll(async () => {
    await mcp.client.close();
    await box.cleanup();
  });

  test('takes a task from accepted to the base branch', async () => {
    box.setCoder(`until [ -e "$SCRATCH/go" ]; do sleep 0.05; done; ${CODER}`);
    const accepted = await mcp.call('dispatch_task', { task_spec: 'MAKE one', checks: making('one').checks });
    expect(accepted).toMatchObject({ exit_code: null, delivery: { landed: false } });
    expect(accepted.said).toContain('Accepted, not done');

    const progress: unknown[] = [];
    const [{ tool, arguments: args }] = accepted.next;
    const onprogress = ({ message }: { message?: string }) => {
      progress.push(message);
      box.write(join(box.scratch, 'go'), '');
    };
    const job = await mcp.call(tool, args, { onprogress });
    expect(jobSchema.parse(job)).toMatchObject({ status: 'completed', delivery: { landed: true }, next: [] });
    expect(progress[0]).toContain(job.job_id);
    expect(job.recent_output).toContain('working');
    expect(job.said).toContain(transport === 'stdio' ? `signalbox logs ${job.job_id} --watch` : job.watch_url);
    expect(onMain()).toContain('one.txt');
    expect((await mcp.call('get_task', { task_id: job.task_id, diff: true })).said).toContain('+made');
    expect((await mcp.call('get_job_logs', { job_id: job.job_id, stream: 'stdout' })).text).toBe('working\n');
  });

  test('writes a plan, runs it and reads its report', async () => {
    const plan_name = 'pair';
    await mcp.call('propose_plan', { plan_name, intent: 'Two files', tasks: [{ task_id: 'a', ...making('a') }] });
    await mcp.call('generate_spec', { plan_name, task_id: 'b', ...making('b'), depends_on: ['a'] });
    expect(await mcp.call('validate_plan', { plan_name })).toMatchObject({ valid: true, task_count: 2 });

    const job = await mcp.call('run_plan', { plan_name, wait: true });
    expect(job).toMatchObject({ status: 'completed', tasks: [{ name: 'a' }, { name: 'b' }] });
    expect(onMain()).toEqual(expect.arrayContaining(['a.txt', 'b.txt']));
    expect((await mcp.call('get_plan', { plan_name })).counts).toEqual({ completed: 2 });
    expect((await mcp.call('list_jobs', { parent_job_id: job.job_id })).jobs).toHaveLength(2);
    expect((await mcp.call('get_report', { plan_name })).intro).toBe('Two files');
    expect((await mcp.call('get_report')).runs.map((run: any) => run.kind)).toEqual(['task', 'plan']);
  });

  test('arranges a queue and runs it in order', async () => {
    await mcp.call('queue_create', { queue: 'night' });
    for (const name of ['late', 'early', 'never']) {
      await mcp.call('propose_plan', { plan_name: name, intent: name, tasks: [{ task_id: name, ...making(name) }] });
      await mcp.call('queue_add', { plan_name: name, to: 'night' });
    }
    await mcp.call('queue_move', { plan_name: 'early', front: true });
    await mcp.call('queue_remove', { plan_name: 'never' });
    expect((await mcp.call('queue_validate', { queue: 'night' })).valid).toBe(true);
    expect((await mcp.call('queue_list')).said).toContain('- early: not run\n- late: not run');

    expect((await mcp.finish('queue_run', { queue: 'night' })).status).toBe('completed');
    expect(box.git('log', '-2', '--format=%s', 'main')).toMatch(/late[^]*early/);
    expect(onMain()).not.toContain('never.txt');
  });

  test('cannot override a blocker or retry blindly, and gets past it with a corrected spec', async () => {
    const { task_id, job_id, halt } = await dispatch('MAKE wrong', 'right');
    expect(halt.halt_type).toBe('blocker');
    const proposal = { task_id, validator_id: 'criterion:c1', decision: 'proceed', justification: 'It is fine.' };
    const override = await mcp.ask('propose_adjudicate', proposal);
    expect(override.error.code).toBe('blocker_not_overridable');
    expect(toolsOf(override)).toContain('retry_job');

    await mcp.finish('retry_job', { job_id });
    const blind = await mcp.ask('retry_job', { task_id, append_spec: 'Try harder' });
    expect(blind.error.code).toBe('blind_retry');
    expect(blind.said).toContain('revised_spec');
    expect((await mcp.ask('retry_job', { task_id, force: true })).error.code).toBe('usage');
    expect((await mcp.finish('retry_job', { task_id, revised_spec: 'MAKE right' })).status).toBe('completed');
  });

  test('can only recommend on an escalation', async () => {
    box.setProtocol({ ...PROTOCOL, validators: [validator('risk', 'RISKY', 1, 'warn')] });
    const { task_id, halt, said } = await dispatch('RISKY: MAKE risky', 'risky');
    expect(halt).toMatchObject({ halt_type: 'escalate', phase: 'pre' });
    expect(said).toContain('risk objects');

    const retry = await mcp.ask('retry_job', { task_id, revised_spec: 'MAKE risky' });
    expect(retry.error.code).toBe('awaiting_authorization');
    const { arguments: args } = retry.next.find((move: any) => move.tool === 'propose_adjudicate');
    const proposed = await mcp.call('propose_adjudicate', { ...args, decision: 'proceed', justification: 'Harmless' });
    expect(proposed).toMatchObject({ status: 'pending', command: `signalbox authorize ${task_id}` });
    expect((await mcp.call('get_task', { task_id })).state).toBe('halted.escalate');
    await expect(mcp.ask('authorize', { task_id })).rejects.toThrow('Only a person');
  });

  test('is told a fault from a verdict, and retries once it is repaired', async () => {
    box.setProtocol({ ...PROTOCOL, validators: [validator('broken', 'CRASH', 127)] });
    const unjudged = await dispatch('CRASH: MAKE judged', 'judged');
    box.setProtocol(PROTOCOL);
    box.setCoder('exit 127');
    const uncoded = await dispatch('MAKE coded', 'coded');
    box.setCoder(CODER);
    box.setProtocol({ ...PROTOCOL, validators: [validator('fine', 'NOTHING', 1)] });
    const verdicts = join(box.stateDir, 'verdicts');
    rmSync(verdicts, { recursive: true, force: true });
    box.write(verdicts, 'not a folder');
    const bug = await dispatch('MAKE bug', 'bug');

    const faults = [unjudged, uncoded, bug];
    expect(faults.map(({ halt }) => halt.halt_type)).toEqual([
      'validator_error',
      'environment_error',
      'internal_error',
    ]);
    box.setProtocol(PROTOCOL);
    const retried = await Promise.all(faults.map(({ next: [move] }) => mcp.finish(move.tool, move.arguments)));
    expect(retried.map(({ status }) => status)).toEqual(['completed', 'completed', 'completed']);
  });
});
