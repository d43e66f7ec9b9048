import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { startOf } from '../../src/system/process-identity.js';
import { awaitMark, Fleet, until, type Machine } from './fleet.js';
import { Server } from './server.js';

const server = new Server();
let fleet: Fleet;
let worker: Machine;

beforeAll(async () => {
  await server.start();
  fleet = new Fleet(server.address, { files: { '.gitignore': '.env\n' } });
  worker = fleet.machine('one');
  // Not an agent: a script that answers as one.
  const result = {
    type: 'result',
    subtype: 'success',
    is_error: false,
    result: 'Done.',
    total_cost_usd: 0.25,
    usage: {},
  };
  fleet.write(join(fleet.folder, 'agents/claude'), `#!/bin/sh\n${CLAUDE}\necho '${JSON.stringify(result)}'`);
  chmodSync(join(fleet.folder, 'agents/claude'), 0o755);
  const secrets = { DB_PASSWORD: 'of-the-worker', ANTHROPIC_API_KEY: 'dummy-of-the-worker' };
  await worker.join([], { ...secrets, TEMPORAL_GRPC_META_TEAM: 'x', PATH: `${fleet.folder}/agents:${fleet.env.PATH}` });
});
afterEach(() => until(() => fleet.remoteRefs().length === 0));
afterAll(() => fleet.cleanup());
afterAll(() => server.remove());

const CLAUDE = '[ "$ANTHROPIC_API_KEY" = dummy-of-the-worker ] && echo "$MACHINE" > claude.txt';

function given(coder: string, protocol = {}): void {
  fleet.setCoder(coder);
  fleet.configure(protocol);
}

test("a coder has its worker's secrets and files, and none of them reaches Temporal", async () => {
  worker.write('.env', 'LICENCE="in-the-copy-file"\n');
  fleet.write('.env', 'LICENCE=not-to-be-sent\n');
  const shown = 'cat .env; . ./.env; echo "$LICENCE $DB_PASSWORD [$TEMPORAL_GRPC_META_TEAM] ready"';
  const used = '[ "$LICENCE $DB_PASSWORD" = "in-the-copy-file of-the-worker" ] && echo yes > own.txt';
  given(`cat > "$SCRATCH/prompt"; ${shown}; ${awaitMark('seen')}; ${used}`, { copy: ['.env'], env: ['DB_PASSWORD'] });
  const env = { DB_PASSWORD: 'of-the-supervisor' };
  const run = fleet.start(['run', 'Log in with of-the-supervisor', '--check', 'shell: test -s own.txt'], { env });
  await until(() => run.output.stderr.includes('[] ready'));

  const listed = await until(
    async () => (await server.ask('workflow', 'list')).length === 2 && server.ask('workflow', 'list'),
  );
  const ids = listed.map(({ execution }: any) => execution.workflowId);
  expect(ids.sort()).toEqual([
    expect.stringMatching(/^task\.task_\w+\/\d+\/preflight\//),
    expect.stringContaining('/coder/'),
  ]);
  const views = await Promise.all(
    ids.flatMap((id: string) => ['describe', 'show'].map((verb) => server.ask('workflow', verb, '-w', id))),
  );
  const stored = JSON.stringify(views, (key, value) =>
    key === 'data' ? Buffer.from(value, 'base64').toString() : value,
  );
  expect(stored).toContain('[redacted] [redacted] [] ready');
  expect(stored).not.toMatch(/in-the-copy-file|not-to-be-sent|of-the-worker|of-the-supervisor|Log in/);

  fleet.mark('seen');
  expect((await run.done).code).toBe(0);
  expect(fleet.marks('prompt').join('\n')).toContain('Log in with [redacted]');
});

test("a worker's own agent and login are used, and its cost comes back", async () => {
  given('', { coder: { agent: 'claude' } });
  const { code, json } = await fleet.run(['run', 'Ask the agent']);
  expect([json.halt, code, fleet.read('claude.txt')]).toEqual([null, 0, 'one\n']);
  expect(json.usage).toMatchObject([{ role: 'coder', cost: 0.25 }]);
});

test("logs past Temporal's payload limit come back whole", async () => {
  given('seq 1 400000; echo oops >&2; echo x > long.txt');
  const { code, json } = await fleet.run(['run', 'Say much']);
  const log = (name: string) => fleet.read(`${fleet.stateDir}/tasks/${json.task_id}/attempts/1/${name}.log`);
  expect([code, log('stderr')]).toEqual([0, 'oops\n']);
  expect(log('stdout') === Array.from({ length: 400_000 }, (_, index) => `${index + 1}\n`).join('')).toBe(true);
});

test('a repair gets the failure and continues the work', async () => {
  given('cat > "$SCRATCH/prompt"; echo "$SIGNALBOX_ATTEMPT" >> tries.txt');
  const { code, json } = await fleet.run([
    'run',
    'Try',
    '--check',
    'shell: grep -q 2 tries.txt || { echo "no 2 on $MACHINE"; false; }',
  ]);
  expect([code, json.attempts, fleet.read('tries.txt')]).toEqual([0, 2, '1\n2\n']);
  expect(fleet.marks('prompt').join('\n')).toContain('no 2 on one');
});

test('cancel ends the coder on its worker and keeps the partial work, even across a restart', async () => {
  given(`echo half > part.txt; echo $$ > "$SCRATCH/pid"; ${awaitMark('never')}`);
  const { job_id, task_id } = (await fleet.run(['run', 'Stop half-way', '--background'])).json;
  const pid = Number(await until(() => fleet.marks('pid')[0]));
  await fleet.killSupervisor();
  expect((await fleet.run(['job', 'cancel', job_id])).json.status).toBe('cancelled');
  expect(startOf(pid)).toBeNull();
  expect(fleet.git('show', `signalbox/${task_id}:part.txt`)).toBe('half');

  given('echo whole >> part.txt');
  expect((await fleet.run(['run', '--retry', task_id])).code).toBe(0);
  expect(fleet.read('part.txt')).toBe('half\nwhole\n');
});

test('a fault names its worker and spends no attempt', async () => {
  given('echo x > never.txt', { prepare: 'echo no compiler; false' });
  const launches = fleet.launches;
  const { code, json } = await fleet.run(['run', 'Build']);
  expect([code, json.attempts, fleet.launches]).toEqual([1, 0, launches]);
  expect(json.halt).toMatchObject({ halt_type: 'environment_error', reason: 'prepare_failed' });
  expect(json.halt.hint).toMatch(/^On the worker one: .*no compiler/s);
});

test('the pre-commit hook runs on the worker, and is never skipped for want of it', async () => {
  const hook = '#!/bin/sh\necho "refused on $MACHINE"; exit 1\n';
  given('echo x > hooked.txt', { limits: { attempts: 1 } });
  writeFileSync(join(fleet.repo, '.git/hooks/pre-commit'), hook, { mode: 0o755 });
  const { json } = await fleet.run(['run', 'Commit']);
  expect(json.halt).toMatchObject({ halt_type: 'environment_error', reason: 'fleet_hook_missing' });

  worker.write('.git/hooks/pre-commit', hook);
  const { halt } = (await fleet.run(['run', '--retry', json.task_id])).json;
  rmSync(join(fleet.repo, '.git/hooks/pre-commit'));
  expect(halt.halt_type).toBe('blocker');
  expect(JSON.stringify(halt)).toContain('refused on one');
});

test('files in LFS travel both ways', async () => {
  for (const clone of [fleet.repo, worker.clone]) fleet.git('-C', clone, 'lfs', 'install', '--local', '--skip-repo');
  given('cat in.bin in.bin > out.bin');
  fleet.commit({ '.gitattributes': '*.bin filter=lfs -text\n', 'in.bin': 'large\n' });
  const { json } = await fleet.run(['run', 'Double it', '--delivery', 'branch']);
  const pointer = fleet.git('show', `signalbox/${json.task_id}:out.bin`);
  const [, id = ''] = /oid sha256:(\w+)/.exec(pointer) ?? [];
  expect(fleet.read(`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`)).toBe('large\nlarge\n');
});

test('a clone has one worker, which doctor lists', async () => {
  const second = await fleet.run(['worker'], { cwd: worker.clone, env: worker.env });
  expect(JSON.stringify(second.json)).toContain('worker_running');
  const { checks } = (await fleet.run(['doctor'])).json;
  expect(checks).toContainEqual({ name: 'fleet', status: 'ok', detail: `${server.address}, workers: one`, hint: null });
});

test('Ctrl-C lets a running coder finish before the worker leaves', async () => {
  given(`echo x > last.txt; echo started >> "$SCRATCH/last"; ${awaitMark('finish')}`);
  const run = fleet.start(['run', 'Be the last']);
  await until(() => fleet.marks('last').length > 0);
  const stopped = worker.stop('SIGINT');
  await until(() => worker.output.includes('finishing the running steps'));
  fleet.mark('finish');
  expect(await stopped).toBe(0);

  await worker.join();
  expect([(await run.done).code, fleet.marks('last').length]).toEqual([0, 1]);
});
