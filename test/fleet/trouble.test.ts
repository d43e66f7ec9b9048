import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { connect, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { createServer } from 'node:tls';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { CLI, type SandboxOptions } from '../support/sandbox.js';
import { awaitMark, Fleet, until } from './fleet.js';
import { freePort, Server } from './server.js';

const server = new Server();
const fleets: Fleet[] = [];
beforeAll(() => server.start());
afterEach(() => Promise.all(fleets.splice(0).map((fleet) => fleet.cleanup())));
afterAll(() => server.remove());

function fleetOf(settings: object, options: SandboxOptions = {}): Fleet {
  fleets.push(new Fleet(server.address, { ...options, protocol: { fleet: settings } }));
  return fleets.at(-1)!;
}

test('whatever is missing halts the task with its name, and nothing runs locally', async () => {
  const cases = {
    fleet_unreachable: { address: `127.0.0.1:${await freePort()}`, wait_timeout: '1s' },
    fleet_no_worker: { wait_timeout: '1s' },
    fleet_refused: { namespace: 'nowhere' },
    fleet_remote_failed: { remote: 'elsewhere' },
  };
  await Promise.all(
    Object.entries(cases).map(async ([reason, settings]) => {
      const fleet = fleetOf(settings);
      const { code, json } = await fleet.run(['run', 'Work']);
      expect([code, json.attempts, fleet.launches]).toEqual([1, 0, 0]);
      expect(json.halt).toMatchObject({ halt_type: 'environment_error', reason });
      await until(() => fleet.remoteRefs().length === 0);
    }),
  );
});

test('the wait for a worker is shown, and can be cancelled', async () => {
  const fleet = fleetOf({});
  const run = fleet.start(['run', 'Work']);
  await until(() => run.output.stderr.includes('waiting for a worker to join'));
  const running = async () => (await server.ask('workflow', 'list', '-q', 'ExecutionStatus="Running"')).length;
  await until(running);
  run.child.kill('SIGINT');
  expect((await run.done).code).toBe(130);
  await until(async () => (await running()) === 0);
});

test('a worker of another version says so and runs nothing', async () => {
  const fleet = fleetOf({});
  const other = join(fleet.folder, 'other');
  cpSync(dirname(CLI), join(other, 'dist'), { recursive: true });
  symlinkSync(join(dirname(CLI), '../node_modules'), join(other, 'node_modules'));
  writeFileSync(join(other, 'package.json'), '{"type": "module"}');
  for (const name of readdirSync(join(other, 'dist')).filter((each) => each.endsWith('.pack'))) {
    const file = join(other, 'dist', name);
    // The pack's offsets stay right only if the text keeps its length.
    const older = (found: string) => 'version:"0.0.1"'.padEnd(found.length);
    writeFileSync(file, readFileSync(file, 'utf8').replace(/version:\s*"[^"]+"(?=,\s*time:)/, older));
  }
  await fleet.machine('old').join([], {}, join(other, 'dist/signalbox.js'));
  const { halt } = (await fleet.run(['run', 'Work'])).json;
  expect([halt.halt_type, halt.reason, fleet.launches]).toEqual(['environment_error', 'fleet_version_mismatch', 0]);
  expect(halt.hint).toContain('On the worker old: it runs Signalbox 0.0.1');
});

test("a stale worker's result is dropped and a leaving worker's step moves on; the work of both is kept", async () => {
  const coder = `echo "$MACHINE" > by.txt; echo "$MACHINE" >> "$SCRATCH/coders"; ${awaitMark('finish-$MACHINE')}`;
  const fleet = fleetOf({ worker_timeout: '5s' }, { coder });
  const machines = await Promise.all(['one', 'two'].map((name) => fleet.machine(name).join(['--concurrency', '1'])));
  const coderOf = async (turn: number) =>
    until(() => machines.find(({ name }) => name === fleet.marks('coders')[turn]));
  const kept = () =>
    fleet.remoteRefs('refs/signalbox/work').map((ref) => fleet.git('-C', fleet.remote, 'show', `${ref}:by.txt`));
  const run = fleet.start(['--json', 'run', 'Sign it']);

  // Its coder finishes while it is frozen, so it wakes with a whole result.
  const stale = await coderOf(0);
  stale.child.kill('SIGSTOP');
  fleet.mark(`finish-${stale.name}`);
  const leaver = await coderOf(1);
  stale.child.kill('SIGCONT');
  await until(() => kept().includes(stale.name));
  expect((await fleet.run(['job', 'list'])).json.jobs).toMatchObject([{ status: 'running', state: 'coding' }]);

  fleet.setCoder('echo third > by.txt');
  expect(await leaver.stop('SIGTERM')).toBe(0);
  const { code, stdout } = await run.done;
  expect([code, JSON.parse(stdout).attempts, fleet.read('by.txt')]).toEqual([0, 1, 'third\n']);
  await until(() => fleet.remoteRefs('refs/signalbox/steps').length === 0);
  expect(kept().sort()).toEqual(['one', 'two']);
  const { task_id } = JSON.parse(stdout);
  expect((await fleet.text(['task', 'show', task_id])).stdout).toContain(`under refs/signalbox/work/${task_id}/`);
});

function certificateIn(folder: string) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const names = ['-subj', '/CN=fleet.test', '-addext', 'subjectAltName=DNS:fleet.test'];
  const kind = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-addext', 'basicConstraints=CA:FALSE'];
  execFileSync('openssl', ['req', '-x509', '-nodes', ...kind, ...names, '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  });
  return {
    pem: { key: readFileSync(key), cert: readFileSync(cert) },
    trust: { TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert, TEMPORAL_TLS_SERVER_NAME: 'fleet.test' },
    login: { TEMPORAL_TLS_CLIENT_CERT_PATH: cert, TEMPORAL_TLS_CLIENT_KEY_PATH: key },
  };
}

test('supervisor and worker log in with mutual TLS', async () => {
  const fleet = fleetOf({});
  const { pem, trust, login } = certificateIn(fleet.folder);
  const gate = createServer({ ...pem, ca: pem.cert, requestCert: true, ALPNProtocols: ['h2'] }, (outer) => {
    const inner = connect(server.port, '127.0.0.1');
    for (const [from, to] of [
      [outer, inner],
      [inner, outer],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  await once(gate.listen(0, '127.0.0.1').unref(), 'listening');
  const address = `127.0.0.1:${(gate.address() as AddressInfo).port}`;
  fleet.configure({ fleet: { address } });

  expect((await fleet.text(['doctor'], { env: trust })).stdout).toContain(`✗ fleet: The Temporal server at ${address}`);
  await fleet.machine('one').join(['--address', address], { ...trust, ...login });
  expect((await fleet.run(['run', 'Work'], { env: { ...trust, ...login } })).code).toBe(0);
  gate.close();
});

test('an API key is sent, and its refusal halts the task at once', async () => {
  const fleet = fleetOf({});
  const { pem, trust } = certificateIn(fleet.folder);
  const keys = new Set();
  const gate = createSecureServer(pem).on('stream', (stream, headers) => {
    keys.add(headers.authorization);
    const refusal = { 'content-type': 'application/grpc', 'grpc-status': '16', 'grpc-message': 'bad key' };
    stream.on('error', () => undefined).respond(refusal, { endStream: true });
  });
  await once(gate.listen(0, '127.0.0.1').unref(), 'listening');
  fleet.configure({ fleet: { address: `127.0.0.1:${(gate.address() as AddressInfo).port}` } });

  const { halt } = (await fleet.run(['run', 'Work'], { env: { ...trust, TEMPORAL_API_KEY: 'dummy-key' } })).json;
  expect([halt.reason, [...keys]]).toEqual(['fleet_refused', ['Bearer dummy-key']]);
  expect(halt.hint).toContain('bad key. Set TEMPORAL_API_KEY');
  gate.close();
});
