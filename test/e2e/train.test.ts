import { afterEach, describe, expect, test } from '@jest/globals';
import { coded, CODER, leave, made, named, seen, statuses, task, until, writePlan } from '../support/plans.js';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);

async function start(box: Sandbox): Promise<() => ReturnType<Sandbox['run']>> {
  const { job_id } = (await box.run(['run', '--plan', 'p', '--background'])).json;
  return () => box.run(['job', 'wait', job_id]);
}

describe('the train', () => {
  test('follows a target that moves under it, splits a red batch, and lands all but the culprit', async () => {
    // The tests hold the train at its first candidate, and fail where slow3 meets the person's commit.
    const gate = `test -f person.txt || exit 0
if [ -f slow0.txt ]; then touch "$SCRATCH/held"; ${until('open')}; fi
! test -f slow3.txt`;
    const box = sandbox({
      coder: `${CODER}\n[ $name = slow0 ] || ${until('held')}`,
      files: { 'test.sh': gate },
      protocol: { delivery: 'merge', test: 'sh test.sh', limits: { concurrency: 5, reworks: 0 } },
    });
    const names = [0, 1, 2, 3, 4].map((number) => `slow${number}`);
    writePlan(box, 'p', ...names.map((name) => task(name)), task('after', { needs: ['slow0', 'slow1'] }));
    const end = await start(box);
    for (const name of names) await seen(box, `began-${name}`);
    box.commit({ 'person.txt': '' }, 'First by hand');
    leave(box, 'go');
    await waitFor(async () => {
      const plan = (await box.run(['plan', 'status', 'p'])).json;
      return names.every((name) => named(plan, name).state === 'delivering.onTrain');
    });
    expect(coded(box)).not.toContain('after');
    box.commit({ 'second.txt': '' }, 'Second by hand');
    leave(box, 'open');

    const { code, json } = await end();
    expect([code, named(json, 'slow3').delivery.outcome]).toEqual([2, 'gate_failed']);
    expect(made(box)).toEqual(['after', 'person', 'second', 'slow0', 'slow1', 'slow2', 'slow4']);
    expect(box.git('log', '--format=%s', 'main', '--', 'slow3.txt')).toBe('');
    expect(made(box, named(json, 'slow3').delivery.branch)).toContain('slow3');
    expect((await box.text(['job', 'logs', json.job_id])).stdout).toContain('a batch of 4 fails');
    const { other_commits } = (await box.run(['report', 'p'])).json;
    expect(other_commits.map(({ subject }: any) => subject)).toEqual(['Second by hand', 'First by hand']);
  });

  test.each([
    [1, 0, ['completed', 'completed'], ['one', 'two']],
    [0, 2, ['completed', 'unmerged'], [expect.any(String)]],
  ])('sends a conflict back to its coder, with %i reworks allowed', async (reworks, exit, outcomes, lines) => {
    const box = sandbox({
      coder: `name=$SIGNALBOX_TASK_NAME; touch "$SCRATCH/began-$name"; ${until('began-one')}; ${until('began-two')}
if grep -q 'conflicts with it'; then grep -v '^[<=>|]' list > kept; mv kept list; else echo $name >> list; fi`,
      files: { list: '' },
      protocol: { delivery: 'merge', test: 'true', limits: { reworks } },
    });
    writePlan(box, 'p', ...['one', 'two'].map((name) => task(name, { hints: `[grep: ^${name}$ in list]` })));
    const { code, json } = await box.run(['run', '--plan', 'p']);
    expect([code, Object.values(statuses(json)).sort(), box.launches]).toEqual([exit, outcomes, 2 + reworks]);
    expect(box.git('show', 'main:list').split('\n').sort()).toEqual(lines);
  });

  test('catches two tasks that are green alone and red together, and has the later one repaired', async () => {
    const box = sandbox({
      coder: `name=$SIGNALBOX_TASK_NAME; touch "$SCRATCH/began-$name" $name.txt; ${until('began-caller')}
if [ $name = rename ]; then mv old new; exit; fi
if grep -q 'fails together'; then echo new > uses; exit; fi
${until('go')}; echo old > uses`,
      files: { old: 'a function', uses: 'README.md' },
      protocol: { delivery: 'merge', test: 'test -f "$(cat uses)"' },
    });
    writePlan(box, 'p', task('rename'), task('caller'));
    const end = await start(box);
    await waitFor(() => made(box).includes('rename'));
    leave(box, 'go');
    const { code, json } = await end();
    expect([code, named(json, 'caller').attempts, box.read('uses')]).toEqual([0, 2, 'new\n']);
    expect(box.git('log', '-p', 'main', '--', 'uses')).not.toContain('+old');
  });
});
