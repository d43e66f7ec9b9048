// State that the release with format 1 left at rest: it reads the same, and every move from it still works.
import { verify } from 'node:crypto';
import { afterEach, expect, test } from '@jest/globals';
import { orchestrators } from '../support/mcp.js';
import { coded, made, statuses } from '../support/plans.js';
import { sandboxes } from '../support/sandbox.js';
import { answersTo, auditOf, expectSoundAudit, GOOD_CODER, openFixture } from '../support/stored.js';
import { onTerminal } from '../support/terminal.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);

function open(name: string) {
  const box = sandbox();
  const notes = openFixture(box, name);
  const id = (task: string) => notes.tasks[task]!;
  const sign = async (task: string) => (await onTerminal(box, ['authorize', id(task), '--proceed'], ['y'])).code;
  const retry = async (task: string, ...more: string[]) => (await box.run(['run', '--retry', id(task), ...more])).json;
  return { box, notes, id, sign, retry };
}

test.each(['halts', 'deliveries', 'bounced', 'plans', 'gates', 'waits'])(
  'the views of %s say all that the release said',
  async (name) => {
    const { box, notes } = open(name);
    expect(await answersTo(box, Object.keys(notes.answers))).toMatchObject(notes.answers);
    await expectSoundAudit(box);
  },
);

test('open escalations are authorized with no coder, and earlier decisions stay signed', async () => {
  const { box, notes, id, sign } = open('halts');
  expect([await sign('manual'), await sign('warned')]).toEqual([0, 0]);
  expect([made(box), coded(box)]).toEqual([['learned', 'manual', 'signed', 'warned'], []]);
  await expectSoundAudit(box);

  const decisions = auditOf(box).flatMap(({ event, data }) => (event === 'authorized' ? data : []));
  expect(decisions.map(({ task_id }) => task_id)).toEqual(['signed', 'refused', 'manual', 'warned'].map(id));
  for (const { task_id, decision, binding, decided_at, signature } of decisions.slice(0, 2)) {
    const text = JSON.stringify(['signalbox.decision.v1', task_id, decision, binding, decided_at]);
    expect(verify(null, Buffer.from(text), notes.publicKey!, Buffer.from(signature, 'base64'))).toBe(true);
  }
});

test('halted tasks resume where they stopped, and a coder is given the lesson', async () => {
  const { box, sign, retry } = open('halts');
  box.setCoder(`${GOOD_CODER}\necho "$prompt" > "$SCRATCH/prompt-$name"`);
  const jobs = await Promise.all([retry('unjudged'), retry('crashed'), retry('unprepared'), retry('blocked', 'Again')]);
  expect([jobs.map(({ status }) => status), await sign('stuck')]).toEqual([Array(4).fill('completed'), 0]);
  expect(coded(box).sort()).toEqual(['blocked', 'stuck', 'unprepared']);
  expect(box.read('../scratch/prompt-blocked')).toContain('Make it good, please');
  expect(box.read('../scratch/prompt-stuck')).toContain('Plot it');
});

test('an orchestrator cannot land the work that a person refused', async () => {
  const { box, id } = open('halts');
  const job = await (await connect(box)).finish('retry_job', { task_id: id('refused') });
  expect([job.halt.halt_type, made(box).includes('refused')]).toEqual(['escalate', false]);
});

test('work that passed is delivered with no coder, and cancelled work is taken up', async () => {
  const { box, id, retry } = open('deliveries');
  const jobs = await Promise.all([
    box.run(['land', id('kept')]).then(({ json }) => json),
    retry('dirty'),
    retry('unpushed', '--delivery', 'merge'),
    retry('cancelled'),
  ]);
  expect(jobs.map(({ status }) => status)).toEqual(Array(4).fill('completed'));
  expect(made(box)).toEqual(['cancelled', 'conflict', 'dirty', 'kept', 'person', 'unpushed']);
  expect(coded(box)).toEqual(['cancelled']);
  await expectSoundAudit(box);
});

test("a person's retry goes on with their bounced land", async () => {
  const { box, retry } = open('bounced');
  expect([(await retry('work')).status, made(box), coded(box)]).toEqual(['completed', ['work'], []]);
});

test.each([
  ['plans', 'completed', 0],
  ['plans', 'stopped', 5],
  ['gates', 'gates', 5],
])('of %s, running the plan %s again reopens nothing', async (fixture, plan, exit) => {
  const { box, notes } = open(fixture);
  const before = auditOf(box).length;
  const { code, json } = await box.run(['run', '--plan', plan]);
  expect([code, statuses(json), coded(box)]).toEqual([exit, statuses(notes.answers[`plan status ${plan}`]), []]);
  const moves = auditOf(box)
    .slice(before)
    .filter(({ event }) => event === 'transition');
  expect(moves.filter(({ machine }) => machine === 'task')).toEqual([]);
  await expectSoundAudit(box);
});

test('the kept plan lands once its review is signed', async () => {
  const { box, sign } = open('plans');
  expect((await box.run(['land', 'kept'])).json.error.code).toBe('awaiting_authorization');
  expect([await sign('manual'), (await box.run(['land', 'kept'])).code]).toEqual([0, 0]);
  expect([made(box), coded(box)]).toEqual([['checked', 'manual', 'one', 'two'], []]);
  expect((await box.run(['plan', 'status', 'kept'])).json.state).toBe('completed');
  await expectSoundAudit(box);
});

test('queues that were idle or cancelled run their plans', async () => {
  const { box } = open('plans');
  const runs = await Promise.all(['idle', 'cancelled'].map((queue) => box.run(['queue', 'run', queue])));
  expect([runs.map(({ code }) => code), coded(box).sort()]).toEqual([
    [0, 0],
    ['later', 'slow'],
  ]);
});

test("an orchestrator's retry under the same protocol finds no gate changed", async () => {
  const { box, id } = open('gates');
  box.setCoder(`${GOOD_CODER}\nrm -f litter.txt; echo '# Sandbox' > README.md`);
  const mcp = await connect(box);
  const ends = [];
  for (const name of ['hinted', 'judged', 'guarded', 'tested']) {
    const { status, halt } = await mcp.finish('retry_job', { task_id: id(name), append_spec: 'Make it good.' });
    ends.push(halt?.reason ?? status);
  }
  expect(ends).toEqual(['manual_criteria', 'completed', 'completed', 'completed']);
  expect(auditOf(box).filter(({ event }) => event === 'gate_changed')).toEqual([]);
});

test("an orchestrator's retry under another judge does escalate", async () => {
  const { box, id } = open('gates');
  const file = '.signalbox/protocol.yml';
  box.commit({ [file]: box.read(file)!.replace('model: sonnet', 'model: haiku') });
  const job = await (await connect(box)).finish('retry_job', { task_id: id('judged'), append_spec: 'Make it good.' });
  expect(job.halt).toMatchObject({ halt_type: 'escalate', reason: 'gate_changed' });
});
