import { afterEach, describe, expect, test } from '@jest/globals';
import { actions, coded, CODER, leave, made, named, seen, statuses, task, writePlan } from '../support/plans.js';
import { sandboxes, waitFor } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';

const sandbox = sandboxes(afterEach);
const RUN = ['run', '--plan', 'p'];
const limits = { attempts: 1 };
const merging = (more = {}) =>
  sandbox({ coder: CODER, protocol: { delivery: 'merge', test: 'true', limits, ...more } });
const branching = () => sandbox({ coder: CODER, protocol: { test: 'true', limits } });

describe('a plan', () => {
  test('runs the longest chain first, and each task on top of what it needs', async () => {
    const box = merging({ limits: { concurrency: 1 } });
    const onTop = '[shell: test -f c.txt -a -f b.txt -a -f a.txt]';
    const waves = [task('a', { meta: '**Wave**: 1' }), task('b', { meta: '**Wave**: 2' })];
    writePlan(box, 'p', task('lone'), task('c', { needs: ['b'], hints: onTop }), ...waves);
    const { code, json } = await box.run(RUN);
    expect([code, json.delivery.landed, made(box)]).toEqual([0, true, ['a', 'b', 'c', 'lone']]);
    expect([coded(box)[0], coded(box).filter((name) => name !== 'lone')]).toEqual(['a', ['a', 'b', 'c']]);
    const children = (await box.run(['job', 'list', '--parent', json.job_id])).json.jobs;
    expect(children.map(({ job_id }: any) => job_id).sort()).toEqual(
      json.tasks.map(({ job_id }: any) => job_id).sort(),
    );
  });

  test('stops only the dependents of a halted task, resumes, reopens what was edited, and resets', async () => {
    const box = merging();
    const others = [task('after', { needs: ['bad'] }), task('free')];
    writePlan(box, 'p', task('bad'), ...others);
    const first = await box.run(RUN);
    expect([first.code, statuses(first.json)]).toEqual([5, { bad: 'blocked', after: 'pending', free: 'completed' }]);
    expect([named(first.json, 'after').blocked_by, made(box)]).toEqual([['bad'], ['free']]);

    const again = await box.text(RUN);
    expect([again.code, box.launches]).toEqual([5, 2]);
    expect(again.stdout).toMatch(/after +pending, blocked by bad/);
    expect(again.stdout).toMatch(/\[file-exists: bad.txt\]\s+bad.txt does not exist/);
    expect(again.stdout).toContain('Landed on main: 1 of 3 tasks.');
    expect(again.stdout).toContain(`signalbox run --retry ${named(first.json, 'bad').task_id}`);

    writePlan(box, 'p', task('bad', { description: 'Make it, please.' }), ...others);
    const edited = await box.run(RUN);
    expect([edited.code, coded(box).slice(2)]).toEqual([0, ['bad', 'after']]);
    expect(named(edited.json, 'bad').task_id).toBe(named(first.json, 'bad').task_id);
    expect((await box.run(['job', 'status', first.json.job_id])).json.status).toBe('failed');

    const tip = box.git('rev-parse', 'main');
    const reset = await box.text([...RUN, '--reset']);
    expect([reset.code, box.launches, box.git('rev-parse', 'main')]).toEqual([0, 4, tip]);
    expect(reset.stdout).toContain('3 of 3 criteria passed at pre-flight');
    expect((await box.run(['audit', 'verify'])).code).toBe(0);
  });

  test('archives unlanded work on a reset, and gives a blocked task a new start', async () => {
    const box = merging();
    writePlan(box, 'p', task('bad', { meta: '**Wave**: 1' }), task('after', { meta: '**Wave**: 2' }));
    const old = named((await box.run(RUN)).json, 'bad');
    const { json } = await box.run([...RUN, '--reset']);
    expect([coded(box), named(json, 'after').blocked_by]).toEqual([['bad', 'bad'], ['bad']]);
    expect(named(json, 'bad').task_id).not.toBe(old.task_id);
    await waitFor(() => box.git('for-each-ref', '--contains', old.delivery.commit, 'refs/signalbox/archive'));
  });

  test('is run once for two who ask, survives its supervisor, and is resumed after a cancel', async () => {
    const box = merging();
    writePlan(box, 'p', task('slow'), task('after', { needs: ['slow'] }));
    const [one, other] = await Promise.all([1, 2].map(() => box.run([...RUN, '--background'])));
    expect(one!.json.job_id).toBe(other!.json.job_id);
    await seen(box, 'began-slow');
    await box.killSupervisor();
    const cancelled = (await box.run(['job', 'cancel', one!.json.job_id])).json;
    expect([cancelled.exit_code, statuses(cancelled), box.launches]).toEqual([
      130,
      { slow: 'pending', after: 'pending' },
      1,
    ]);
    leave(box, 'go');
    expect([(await box.run(RUN)).code, made(box)]).toEqual([0, ['after', 'slow']]);
  });

  test('keeps an escalation through edits and resets, and carries on once a person decides', async () => {
    const box = merging();
    const rest = (name: string) => [
      task(name, { hints: `[file-exists: ${name}.txt] [manual]` }),
      task('after', { needs: [name] }),
    ];
    writePlan(box, 'p', ...rest('look'));
    const { task_id, halt } = named((await box.run(RUN)).json, 'look');
    expect(halt.halt_type).toBe('escalate');

    writePlan(box, 'p', ...rest('renamed'));
    const renamed = (await box.run([...RUN, '--reset'])).json;
    expect([renamed.error.code, actions(renamed)[0]]).toEqual(['awaiting_authorization', 'authorize']);
    writePlan(box, 'p', task('look'), task('after', { needs: ['look'] }));
    const reset = await box.run([...RUN, '--reset']);
    expect([reset.code, named(reset.json, 'look').task_id, box.launches]).toEqual([5, task_id, 1]);
    const { pending_decisions } = (await box.run(['session', 'show'])).json;
    expect(pending_decisions.map((each: any) => each.task_id)).toEqual([task_id]);

    await onTerminal(box, ['authorize', task_id, '--proceed'], ['y']);
    await waitFor(async () => (await box.run(['plan', 'status', 'p'])).json.status === 'completed');
    expect([made(box), coded(box)]).toEqual([
      ['after', 'look'],
      ['look', 'after'],
    ]);
  });

  test('shows a live table on a terminal', async () => {
    const box = merging();
    writePlan(box, 'p', task('slow'), task('after', { needs: ['slow'] }));
    const drawn = /slow +coding +1 [^]*after +waits for slow/;
    const { code, output } = await onTerminal(box, RUN, [], {}, (soFar) => drawn.test(soFar) && leave(box, 'go'));
    expect(code).toBe(0);
    expect(output).toContain('p: 0 of 2 completed');
  });
});

describe('an integration branch', () => {
  test('takes in the base when its plan resumes, and reaches the base only by a land', async () => {
    const box = branching();
    writePlan(box, 'p', task('a'));
    const kept = await box.run(RUN);
    expect([kept.code, kept.json.delivery.branch, made(box)]).toEqual([2, 'signalbox/plan/p', []]);
    expect((await box.run([...RUN, '--delivery', 'merge'])).json.error.code).toBe('target_changed');

    box.commit({ 'meanwhile.txt': '' });
    writePlan(box, 'p', task('a'), task('b', { hints: '[file-exists: b.txt] [file-exists: meanwhile.txt]' }));
    expect([(await box.run(RUN)).code, made(box, 'signalbox/plan/p')]).toEqual([2, ['a', 'b', 'meanwhile']]);
    const landed = await box.run(['land', 'p']);
    expect([landed.code, made(box), coded(box)]).toEqual([0, ['a', 'b', 'meanwhile'], ['a', 'b']]);
    expect(landed.json.tasks.map(({ delivery }: any) => delivery.landed)).toEqual([true, true]);
  });

  test('does not land while a review is unsigned, or when it is red on the base', async () => {
    const box = branching();
    box.setProtocol({ test: '! test -f look.txt -a -f clash.txt' });
    writePlan(box, 'p', task('look', { hints: '[file-exists: look.txt] [manual]' }));
    const kept = (await box.run(RUN)).json;
    expect(actions(kept)).toEqual(['authorize']);
    expect((await box.run(['land', 'p'])).json.error.code).toBe('awaiting_authorization');

    await onTerminal(box, ['authorize', named(kept, 'look').task_id, '--proceed'], ['y']);
    expect(actions((await box.run(['plan', 'status', 'p'])).json)).toEqual(['land', 'merge']);
    const tip = box.commit({ 'clash.txt': '' });
    const red = await box.run(['land', 'p']);
    expect([red.code, red.json.delivery.outcome, box.git('rev-parse', 'main')]).toEqual([2, 'gate_failed', tip]);
  });

  test('is pushed as a whole, and only once all its tasks are completed', async () => {
    const box = branching();
    const remote = `${box.folder}/remote.git`;
    box.git('init', '-q', '--bare', remote);
    box.git('remote', 'add', 'origin', remote);
    writePlan(box, 'p', task('a'), task('bad'));
    const stopped = (await box.run([...RUN, '--delivery', 'push'])).json;
    expect(box.git('ls-remote', 'origin')).toBe('');
    const retried = (await box.run(['run', '--retry', named(stopped, 'bad').task_id, 'please'])).json;
    const { json } = await box.run(['job', 'wait', retried.parent_job_id]);
    expect([json.exit_code, json.delivery.outcome]).toEqual([2, 'pushed']);
    expect(box.git('ls-remote', 'origin')).toBe(
      `${box.git('rev-parse', 'signalbox/plan/p')}\trefs/heads/signalbox/plan/p`,
    );
  });
});
