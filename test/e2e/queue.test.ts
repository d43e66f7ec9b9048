import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { queueListSchema, queueValidationSchema } from '../../src/operations/views/queue.js';
import { coded, CODER, leave, made, seen, task, writePlan } from '../support/plans.js';
import { sandboxes, type Sandbox } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);

/** A default queue of one-task plans, each named as its task. */
async function queued(names: string[], protocol = {}): Promise<Sandbox> {
  const box = sandbox({
    coder: CODER,
    protocol: { delivery: 'merge', test: 'true', limits: { attempts: 1 }, ...protocol },
  });
  for (const name of names) {
    writePlan(box, name, task(name));
    await box.run(['queue', 'add', name]);
  }
  return box;
}

const order = ({ plans }: any): string[] => plans.map(({ plan_name }: any) => plan_name);
const turns = ({ plans }: any) => Object.fromEntries(plans.map(({ plan_name, status }: any) => [plan_name, status]));
const refusal = async (box: Sandbox, ...args: string[]) => (await box.run(['queue', ...args])).json.error?.code;

describe('a queue', () => {
  test('is listed in the order of creation, with its plans in run order', async () => {
    const box = await queued(['a', 'b', 'c']);
    for (const name of ['zebra', 'ant']) await box.run(['queue', 'create', name]);
    expect(order((await box.run(['queue', 'move', 'c', '--front'])).json)).toEqual(['c', 'a', 'b']);
    expect(order((await box.run(['queue', 'move', 'c', '--after', 'a'])).json)).toEqual(['a', 'c', 'b']);
    await box.run(['queue', 'move', 'b', '--to', 'ant']);
    const refused = await Promise.all(
      [
        ['add', 'b'],
        ['create', 'ant'],
        ['create', '../up'],
        ['move', 'a', '--to', 'nowhere'],
        ['move', 'a', '--to', 'ant', '--before', 'c'],
        ['run', 'nowhere'],
      ].map((args) => refusal(box, ...args)),
    );
    expect(refused).toEqual([
      'already_queued',
      'queue_exists',
      'bad_name',
      'queue_not_found',
      'bad_place',
      'queue_not_found',
    ]);
    rmSync(join(box.repo, '.signalbox/plans/c.md'));
    await box.run(['queue', 'remove', 'c']);
    const { queues } = queueListSchema.parse((await box.run(['queue'])).json);
    expect(queues.map((queue) => [queue.queue_name, ...order(queue)])).toEqual([
      ['default', 'a'],
      ['zebra'],
      ['ant', 'b'],
    ]);
  });

  test('stops at a blocked front plan, passes it when non-blocking, and drains once it is mended', async () => {
    const box = await queued(['a', 'bad', 'c']);
    const stopped = await box.run(['queue', 'run']);
    expect([stopped.code, turns(stopped.json)]).toEqual([5, { a: 'completed', bad: 'failed', c: null }]);
    const checked = await box.run(['queue', 'validate']);
    expect([checked.code, checked.json.queues[0].front.reason]).toEqual([
      1,
      expect.stringContaining('Still blocked: bad'),
    ]);

    const past = await box.run(['queue', 'run', '--non-blocking']);
    expect([past.code, turns(past.json), made(box)]).toEqual([5, { bad: 'failed', c: 'completed' }, ['a', 'c']]);
    writePlan(box, 'bad', task('bad', { needs: ['ghost'] }));
    const invalid = await box.run(['queue', 'run']);
    expect([invalid.code, invalid.json.plans[0].problem]).toEqual([5, expect.stringContaining('unknown task "ghost"')]);

    writePlan(box, 'bad', task('bad', { description: 'please' }));
    expect([(await box.run(['queue', 'run'])).code, coded(box)]).toEqual([0, ['a', 'bad', 'c', 'bad']]);
    expect((await box.run(['queue'])).json.queues[0]).toMatchObject({ state: 'drained', plans: [] });
    expect((await box.run(['audit', 'verify'])).code).toBe(0);
  });

  test('has one runner, runs plans side by side on one branch, outlives its supervisor and takes late plans', async () => {
    const box = await queued(['slow1', 'slow2'], { delivery: 'branch' });
    const { job_id } = (await box.run(['queue', 'run', '--parallel', '2', '--background'])).json;
    await Promise.all([seen(box, 'began-slow1'), seen(box, 'began-slow2')]);
    await box.killSupervisor();
    expect([await refusal(box, 'run'), await refusal(box, 'remove', 'slow1')]).toEqual([
      'queue_running',
      'plan_running',
    ]);
    writePlan(box, 'late', task('late'));
    expect((await box.run(['queue', 'add', 'late'])).json.held_by).toBe(job_id);
    leave(box, 'go');

    const { code, json } = await box.run(['job', 'wait', job_id]);
    const all = ['late', 'slow1', 'slow2'];
    expect([code, made(box, 'signalbox/queue/default'), made(box), box.launches]).toEqual([2, all, [], 3]);
    const [, ...land] = json.next[0].command.split(' ');
    expect([(await box.run(land)).code, made(box)]).toEqual([0, all]);
    expect(Object.values(turns((await box.run(['plan', 'list'])).json))).toEqual(all.map(() => 'completed'));
  });

  test('keeps its plans when its run is cancelled', async () => {
    const box = await queued(['slow', 'b']);
    const { child, done } = box.start(['queue', 'run']);
    await seen(box, 'began-slow');
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
    expect(turns((await box.run(['queue'])).json.queues[0])).toEqual({ slow: 'cancelled', b: null });
  });

  test('is validated for order, overlaps and lost files, and nothing changes', async () => {
    const box = await queued(['user', 'maker'], { modules: { api: { paths: ['api/**'] } } });
    writePlan(
      box,
      'user',
      task('user', { hints: '[shell: sh ./tool.sh] [grep: x in README.md] [no-grep: x in api/a.js]' }),
    );
    writePlan(box, 'maker', task('maker', { hints: '[file-exists: tool.sh] [file-exists: README.md]' }));
    writePlan(box, 'other', task('other', { meta: '**Module**: api' }));
    await box.run(['queue', 'create', 'second']);
    await box.run(['queue', 'add', 'other', '--to', 'second']);
    const audit = box.read(join(box.stateDir, 'audit.log'));

    const { code, json } = await box.run(['queue', 'validate']);
    const { queues, overlaps } = queueValidationSchema.parse(json);
    expect([code, queues[0]?.order_problems]).toEqual([
      0,
      [{ plan_name: 'user', path: 'tool.sh', created_by: 'maker' }],
    ]);
    expect(overlaps).toEqual([{ path: 'api/a.js', queues: ['default', 'second'], plans: ['user', 'other'] }]);
    rmSync(join(box.repo, '.signalbox/plans/other.md'));
    const lost = await box.text(['queue', 'validate', 'second']);
    expect([lost.code, lost.stdout]).toEqual([1, expect.stringContaining('The file is gone')]);
    expect(box.read(join(box.stateDir, 'audit.log'))).toBe(audit);
  });
});
