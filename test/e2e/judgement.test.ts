import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';

const sandbox = sandboxes(afterEach);
const MERGE = { delivery: 'merge', test: 'true', limits: { attempts: 1 } };
const DOUBT = { id: 'doubt', phase: 'post', command: 'echo looks odd; exit 1', severity: 'warn' };
const marks = (box: Sandbox, name: string) => box.read(join(box.scratch, name))?.length ?? 0;

/** A judge that gives every criterion the verdict in $SCRATCH/verdict. */
function scriptJudge(box: Sandbox, verdict: string) {
  writeFileSync(join(box.scratch, 'verdict'), verdict);
  const answer = '{"nonce":"%s","criteria":[{"number":1,"justification":"seen","verdict":"%s"}]}';
  const body = `printf x >> "$SCRATCH/judged"; tee "$SCRATCH/question" | sed -n 's/.*Set "nonce" to "\\([0-9a-f]*\\)".*/\\1/p' |
    { read nonce; printf '${answer}' "$nonce" "$(cat "$SCRATCH/verdict")"; }`;
  return { agent: 'command', command: box.script('judge', body) };
}

describe('validators', () => {
  test('stop a bad spec before any coder runs', async () => {
    const box = sandbox();
    const validators = [{ id: 'safe', phase: 'pre', criteria: ['It is safe'] }];
    box.setProtocol({ ...MERGE, judge: scriptJudge(box, 'blocker'), validators });
    const { code, json } = await box.run(['run', 'Drop the database']);
    expect([code, json.attempts, box.launches]).toEqual([1, 0, 0]);
    expect(json.halt).toMatchObject({ halt_type: 'blocker', final_decision: 'halt', phase: 'pre' });

    // The same spec, tree and validator get the same verdict; another spec is judged anew.
    writeFileSync(join(box.scratch, 'verdict'), 'pass');
    expect([(await box.run(['run', '--retry', json.task_id])).code, marks(box, 'judged')]).toEqual([1, 1]);
    expect((await box.run(['run', '--retry', json.task_id, '--replace-spec', 'Back it up'])).code).toBe(0);
  });

  test('see the whole diff, and are not paid for work that fails a gate', async () => {
    const box = sandbox({ coder: 'echo "attempt $SIGNALBOX_ATTEMPT" > work.txt' });
    const validators = [{ id: 'review', phase: 'post', criteria: ['It is tidy'] }];
    box.setProtocol({ delivery: 'merge', judge: scriptJudge(box, 'pass'), validators });
    const { code } = await box.run(['run', 'Work', '--check', 'grep: attempt 2 in work.txt']);
    expect([code, marks(box, 'judged')]).toEqual([0, 1]);
    expect(box.read(join(box.scratch, 'question'))).toMatch(/It is tidy[^]*\+attempt 2/);
  });

  test.each([
    ['majority', 0],
    ['unanimous', 1],
  ])('are counted by the %s policy', async (policy, exit) => {
    const passing = ['a', 'b'].map((id) => ({ id, phase: 'post', command: 'true' }));
    const box = sandbox({ protocol: { ...MERGE, policy, validators: [...passing, DOUBT] } });
    expect((await box.run(['run', 'Work'])).code).toBe(exit);
  });

  test('that give no verdict twice are a fault, and judging resumes without the coder', async () => {
    const command = 'printf x >> "$SCRATCH/asked"; test -f "$SCRATCH/mended" || exit 127';
    const box = sandbox({ protocol: { ...MERGE, validators: [{ id: 'lint', phase: 'post', command }] } });
    const { json } = await box.run(['run', 'Work']);
    expect([json.halt.halt_type, marks(box, 'asked')]).toEqual(['validator_error', 2]);
    expect((await box.run(['authorize', json.task_id, '--proceed'])).json.ok).toBe(false);
    writeFileSync(join(box.scratch, 'mended'), '');
    expect([(await box.run(['run', '--retry', json.task_id])).code, box.launches]).toEqual([0, 1]);
  });
});

describe('blame', () => {
  test('goes to a red base, and the work lands once that is mended', async () => {
    const box = sandbox({ protocol: { delivery: 'merge', test: 'cat mended' } });
    const { json } = await box.run(['run', 'Work', '--check', 'file-exists: work.txt']);
    expect([json.halt.halt_type, json.halt.reason, json.attempts]).toEqual(['validator_error', 'base_red', 1]);
    box.commit({ mended: '' });
    expect([(await box.run(['run', '--retry', json.task_id])).code, box.launches]).toEqual([0, 1]);
  });

  test('is not given for tests that fail only beside each other', async () => {
    const exclusive = 'mkdir "$SCRATCH/port" && sleep 1 && rmdir "$SCRATCH/port"';
    const box = sandbox({ protocol: { ...MERGE, test: exclusive }, coder: 'echo > "$SIGNALBOX_TASK_ID"' });
    const results = await Promise.all(['One', 'Two'].map((spec) => box.run(['run', spec])));
    expect(results.map(({ code }) => code)).toEqual([0, 0]);
  });
});

describe('scope', () => {
  test('holds a task to its module, whose own test it runs, while the train runs the full one', async () => {
    const modules = { api: { paths: ['api/**'], test: 'printf x >> "$SCRATCH/module"' } };
    const box = sandbox({ protocol: { ...MERGE, test: 'printf x >> "$SCRATCH/full"', modules } });
    const outside = await box.run(['run', 'Work', '--module', 'api']);
    expect(outside.json.halt.validator_results).toContainEqual(
      expect.objectContaining({ validator_id: 'scope', severity: 'blocker' }),
    );
    expect((await box.run(['authorize', outside.json.task_id, '--proceed'])).json.error.code).toBe(
      'blocker_not_overridable',
    );
    box.setCoder('mkdir api; echo > api/new');
    expect([(await box.run(['run', 'Work', '--module', 'api'])).code, marks(box, 'full')]).toEqual([0, 1]);
  });

  test('can differ by mode', async () => {
    const box = sandbox({ protocol: { ...MERGE, protected: ['work.txt'], modes: { open: { protected: [] } } } });
    expect((await box.run(['run', 'Work'])).code).toBe(1);
    expect((await box.run(['run', 'Work', '--mode', 'open'])).code).toBe(0);
  });
});

describe('faults', () => {
  test.each([
    ['a missing coder', { coder: { agent: 'command', command: 'no-such-agent' } }, 'agent_unavailable'],
    ['a missing agent CLI', { coder: { agent: 'claude' } }, 'agent_unavailable'],
    ['a failing prepare', { prepare: 'exit 3' }, 'prepare_failed'],
  ])('%s spends no attempt', async (_, protocol, reason) => {
    const { code, json } = await sandbox({ protocol: { ...MERGE, ...protocol } }).run(['run', 'Work']);
    expect([code, json.attempts, json.halt.halt_type, json.halt.reason]).toEqual([1, 0, 'environment_error', reason]);
  });

  test('an effect that throws halts its own task, with the stack', async () => {
    const box = sandbox({ protocol: { ...MERGE, validators: [{ id: 'lint', phase: 'post', command: 'true' }] } });
    box.write(join(box.stateDir, 'verdicts'), 'not a folder');
    const { json } = await box.run(['run', 'Work']);
    expect(json.halt).toMatchObject({ halt_type: 'internal_error', stack: expect.stringContaining(' at ') });
    rmSync(join(box.stateDir, 'verdicts'));
    expect([(await box.run(['run', '--retry', json.task_id])).code, box.launches]).toEqual([0, 1]);
  });

  test('a budget that cannot be measured is refused at the start', async () => {
    const box = sandbox({ protocol: { limits: { budget_usd: 1 } } });
    expect([(await box.run(['run', 'Work'])).json.error.code, box.launches]).toEqual(['budget_unmeasurable', 0]);
  });
});

describe('an escalation', () => {
  const escalated = async (protocol: object = { validators: [DOUBT] }, args: string[] = []) => {
    const box = sandbox({ protocol: { ...MERGE, ...protocol } });
    const { json } = await box.run(['run', 'Work', ...args]);
    expect(json.halt).toMatchObject({ halt_type: 'escalate', final_decision: 'escalate' });
    return { box, id: json.task_id as string, halt: json.halt };
  };

  test('is settled only by a person at a terminal, and resumes with no coder', async () => {
    const { box, id } = await escalated();
    expect((await box.run(['run', '--retry', id, '--force'])).json.error.code).toBe('awaiting_authorization');
    expect((await box.run(['authorize', id, '--proceed'])).json.ok).toBe(false);
    expect((await onTerminal(box, ['authorize', id, '--proceed'], ['y'], { SIGNALBOX_TASK_ID: id })).code).toBe(1);
    expect((await box.run(['authorize'])).stdout).toContain(id);
    await onTerminal(box, ['authorize', id], ['n']);
    expect(box.read('work.txt')).toBeNull();

    box.commit({ 'other.txt': 'the base moves meanwhile' });
    const { code, output } = await onTerminal(box, ['authorize', id], ['y']);
    expect([code, box.read('work.txt'), box.launches]).toEqual([0, 'done\n', 1]);
    expect(output).toContain('looks odd');
  });

  test('becomes a blocker when the person says halt', async () => {
    const { box, id } = await escalated();
    await onTerminal(box, ['authorize', id, '--halt'], ['y']);
    expect((await box.run(['task', 'show', id])).json.halt).toMatchObject({
      halt_type: 'blocker',
      reason: 'halted_by_person',
    });
  });

  test('is not settled for a tree that has changed since', async () => {
    const { box, id } = await escalated();
    writeFileSync(
      join(await waitFor(async () => (await box.run(['task', 'show', id])).json.worktree), 'slipped-in'),
      '',
    );
    await onTerminal(box, ['authorize', id, '--proceed'], ['y']);
    expect((await box.run(['task', 'show', id])).json.halt.halt_type).toBe('escalate');
    expect([box.read('work.txt'), box.launches]).toEqual([null, 1]);
  });

  test.each([
    ['unchecked', { test: undefined }, []],
    ['manual_criteria', {}, ['--check', 'manual']],
    ['policy_unmet', { validators: [{ ...DOUBT, phase: 'pre' }] }, []],
  ])('for %s keeps work off the base until it is signed', async (reason, protocol, args) => {
    const { box, id, halt } = await escalated(protocol, args);
    expect([halt.reason, box.read('work.txt')]).toEqual([reason, null]);
    expect((await onTerminal(box, ['authorize', id, '--proceed'], ['y'])).code).toBe(0);
    expect([box.read('work.txt'), box.launches]).toEqual(['done\n', 1]);
  });
});
