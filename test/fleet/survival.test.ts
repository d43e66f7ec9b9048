import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { awaitMark, Fleet, until } from './fleet.js';
import { Server } from './server.js';

const server = new Server();
let fleet: Fleet;
beforeAll(() => server.start());
afterAll(() => fleet.cleanup());
afterAll(() => server.remove());

const TASKS = { a: [], b: [], c: [], d: ['a', 'b', 'c'], e: ['d'] };
const PLAN = `# PRD: Letters\n\n${Object.entries(TASKS)
  .map(
    ([name, needs]) => `## Task: ${name} — Write ${name}.txt
**Depends-on**: [${needs.join(', ')}]

### Description
Write ${name}.txt.

### Acceptance Criteria
- [ ] it is there [shell: test -s ${name}.txt]
`,
  )
  .join('\n')}`;

const CODER = `name=$SIGNALBOX_TASK_NAME
echo "$MACHINE" > "$name.txt"
echo "$name $MACHINE" >> "$SCRATCH/coders"
echo "working on $name"
${awaitMark('finish-$name')}`;

test('a plan on three workers survives the killing of a worker, the supervisor and the server', async () => {
  fleet = new Fleet(server.address, {
    coder: CODER,
    files: { 'plan.md': PLAN },
    protocol: { test: 'echo "$MACHINE" >> "$SCRATCH/checks"', fleet: { worker_timeout: '8s' } },
  });
  const machines = await Promise.all(
    ['one', 'two', 'three'].map((name) => fleet.machine(name).join(['--concurrency', '1'])),
  );
  const codersOf = (task: string) => fleet.marks('coders').flatMap((line) => (line[0] === task ? line.slice(2) : []));
  const { job_id } = (await fleet.run(['run', '--plan', 'plan.md', '--background'])).json;
  const log = () => fleet.read(`${fleet.stateDir}/jobs/${job_id}/output.log`) ?? '';

  // Each worker takes one task, and what its coder prints arrives while it runs.
  await until(() => ['a', 'b', 'c'].every((name) => log().includes(`working on ${name}`)));
  expect(['a', 'b', 'c'].flatMap(codersOf).sort()).toEqual(['one', 'three', 'two']);

  const lost = machines.find(({ name }) => name === codersOf('a')[0])!;
  await lost.stop();
  fleet.mark('finish-b');
  await until(() => log().includes('[a] its worker was lost'));

  await fleet.killSupervisor();
  fleet.mark('finish-c');
  const waiting = fleet.start(['--json', 'job', 'wait', job_id]);
  fleet.mark('finish-a');
  await until(() => log().includes('working on d'));

  await server.kill();
  await until(() => log().includes(`waiting for the Temporal server at ${server.address}`));
  fleet.mark('finish-d');
  fleet.mark('finish-e');
  await server.start();

  const { code, stdout } = await waiting.done;
  expect({ code, job: JSON.parse(stdout) }).toMatchObject({ code: 0, job: { status: 'completed' } });
  expect(fleet.git('log', '--format=%s', '-5').split('\n').sort()).toEqual(
    Object.keys(TASKS).map((name) => `Write ${name}.txt`),
  );
  expect(fleet.git('log', '--format=%an %cn', '-5').split('\n')).toEqual(Array(5).fill('Test Test'));

  // The lost worker's step moved and spent no attempt; the supervisor's death started no coder twice.
  expect(codersOf('a')).toHaveLength(2);
  expect(fleet.read('a.txt')).toBe(`${codersOf('a')[1]}\n`);
  expect([codersOf('b').length, codersOf('c').length]).toEqual([1, 1]);
  expect(log().match(/working on c/g)).toHaveLength(1);
  const { tasks } = (await fleet.run(['task', 'list'])).json;
  expect(tasks.map(({ attempts }: any) => attempts)).toEqual([1, 1, 1, 1, 1]);
  expect(fleet.marks('checks').length).toBeGreaterThanOrEqual(5);
  expect([...fleet.marks('checks'), ...fleet.marks('coders')].join()).not.toContain('supervisor');
  await until(() => fleet.remoteRefs('refs/signalbox/steps').length === 0);
  expect((await fleet.text(['audit', 'verify'])).code).toBe(0);

  // When the killed worker is back, it hands in what its coder had written.
  const before = fleet.remoteRefs();
  await lost.join();
  const rescued = fleet.remoteRefs().filter((ref) => !before.includes(ref));
  expect(rescued.map((ref) => fleet.git('-C', fleet.remote, 'show', `${ref}:a.txt`))).toEqual([lost.name]);
});
