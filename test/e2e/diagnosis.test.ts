import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { judgeAnswering, questionsTo } from '../support/judge.js';
import { sandboxes } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const RUN = ['run', 'Round invoice totals', '--check', 'grep: cents in totals.txt'];

/** Its coder gets it right only when told to count in cents. */
function stubborn(answer: object, attempts = 5) {
  const box = sandbox({
    coder: `cat > "$SCRATCH/prompt"; echo "I used floats"
      if grep -q "Count in whole" "$SCRATCH/prompt"; then echo cents; else echo floats; fi > totals.txt`,
  });
  box.setProtocol({ delivery: 'merge', judge: judgeAnswering(box, answer), limits: { attempts } });
  return box;
}

test('a stall is diagnosed once; the guidance earns an attempt and becomes a lesson for tasks that match', async () => {
  const box = stubborn({ cause: 'code', explanation: 'Floats drift.', guidance: 'Count in whole cents.' });
  const { code, json } = await box.run(RUN);
  const [question, ...others] = questionsTo(box);
  expect([code, json.attempts, others]).toEqual([0, 3, []]);
  expect(question).toMatch(/does not match cents[^]*I used floats[^]*\+floats/);
  // A judge is given no way to hand in a result.
  expect(question).toMatch(/^receipt=$/m);

  const { lessons } = (await box.run(['lessons', 'list'])).json;
  expect(lessons).toMatchObject([{ task_id: json.task_id, remedy: 'Count in whole cents.', files: ['totals.txt'] }]);
  const promptOf = async (spec: string) => (await box.run(['run', spec]), box.read(join(box.scratch, 'prompt')));
  expect(await promptOf('Round the tax in invoice totals')).toContain('What helped: Count in whole cents.');
  expect(await promptOf('Add a dark theme')).not.toContain('Lessons');
  expect((await box.run(['lessons', 'delete', lessons[0].id.slice(0, -2)])).json.deleted).toBe(lessons[0].id);
  expect(await promptOf('Round the tax in invoice totals')).not.toContain('Lessons');
});

test('a diagnosis adds no attempt to the budget', async () => {
  const box = stubborn({ cause: 'code', explanation: 'Floats drift.', guidance: 'Count in whole cents.' }, 2);
  const { json } = await box.run(RUN);
  expect([json.attempts, json.halt.halt_type]).toEqual([2, 'blocker']);
  expect(json.halt.hint).toContain('Floats drift.');
});

test("a wrong spec stops the task, and a person's guidance becomes the lesson", async () => {
  const box = stubborn({ cause: 'spec', explanation: 'It names no unit.', guidance: 'Name the unit.' });
  const { json } = await box.run(RUN);
  expect(json).toMatchObject({ attempts: 2, halt: { halt_type: 'blocker', reason: 'stalled' } });
  expect(json.halt.hint).toContain('The spec looks wrong: It names no unit.');
  expect(json.next[0].command).toContain('--replace-spec');
  expect((await box.run(['run', '--retry', json.task_id, 'Count in whole numbers'])).code).toBe(0);
  expect((await box.text(['lessons', 'list'])).stdout).toContain('What helped: Count in whole numbers');
});

test('a diagnosis that fails, or damaged lessons, change nothing', async () => {
  const box = stubborn({ cause: 'pass', explanation: 'All is well.', guidance: 'Land it.' });
  box.write(join(box.stateDir, 'lessons.json'), '[{');
  const { json } = await box.run(RUN);
  expect(json).toMatchObject({ attempts: 2, halt: { halt_type: 'blocker', reason: 'stalled' } });
  const { diagnosis, notes } = (await box.run(['task', 'show', json.task_id])).json;
  expect([diagnosis, notes.join('\n')]).toEqual([null, expect.stringMatching(/lessons.json[^]*no diagnosis/)]);
  await box.run(['lessons', 'delete', '--all']);
  expect((await box.run(['lessons', 'list'])).json.lessons).toEqual([]);
});
