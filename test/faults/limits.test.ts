import { spawnSync } from 'node:child_process';
import { readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { request } from '../../src/supervisor/process/socket-client.js';
import { sandboxes, type Sandbox } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const MB = 2 ** 20;
const CAP_MB = 400;
const MERGE = { delivery: 'merge', test: 'true' };

/** Runs a command, and the supervisor that it starts, with less memory than any of these inputs would take. */
function capped(box: Sandbox, ...args: string[]) {
  const script = `ulimit -d ${CAP_MB * 1024} && exec "$@"`;
  const options = { cwd: box.repo, env: box.env, encoding: 'utf8', timeout: 100_000, maxBuffer: 16 * MB } as const;
  return spawnSync('sh', ['-c', script, 'sh', ...args], options);
}
const signalbox = (box: Sandbox, ...args: string[]) => JSON.parse(capped(box, 'signalbox', '--json', ...args).stdout);

test('the cap holds', () => {
  const hold = (megabytes: number) => capped(sandbox(), 'node', '-e', `Buffer.alloc(${megabytes * MB}, 1)`).status;
  expect([hold(10), hold(CAP_MB) === 0]).toEqual([0, false]);
});

test.each([
  ['a spec', 'huge.md', ['run', '--spec-file', 'huge.md'], '1 MB'],
  ['a plan', 'huge.md', ['run', '--plan', 'huge.md'], '10 MB'],
  ['a protocol', '.signalbox/protocol.yml', ['run', 'Work'], '0.25 MB'],
])('%s of 4 GB is refused with its limit, and nothing starts', (_, file, args, limit) => {
  const box = sandbox();
  box.write(file, '');
  truncateSync(join(box.repo, file), 4096 * MB);
  expect(signalbox(box, ...args).error.message).toContain(`limit of ${limit}`);
  expect(box.supervisor).toBeNull();
});

test('a request past its limit is refused before it is sent', async () => {
  const { repo, stateDir } = sandbox();
  const repository = { root: repo, commonDir: join(repo, '.git'), stateDir };
  await expect(request(repository, 'cancel', { jobId: 'x'.repeat(64 * MB) })).rejects.toMatchObject({
    code: 'request_too_large',
  });
});

test('a receipt of 4 GB is refused with its limit, and the work is still judged', () => {
  const box = sandbox({ protocol: MERGE, coder: 'echo done > work.txt; truncate -s 4G "$SIGNALBOX_RECEIPT"' });
  const { status, task_id } = signalbox(box, 'run', 'Work');
  expect(status).toBe('completed');
  expect(JSON.stringify(signalbox(box, 'task', 'show', task_id))).toContain('limit of 256 KB');
});

test('a git hook of 4 GB is watched without being read', () => {
  const box = sandbox({ protocol: { ...MERGE, confinement: 'off' } });
  box.write('.git/hooks/pre-push', '');
  truncateSync(join(box.repo, '.git/hooks/pre-push'), 4096 * MB);
  expect(signalbox(box, 'run', 'Work').status).toBe('completed');
});

test('a spec just within its limit reaches the coder whole', () => {
  const box = sandbox({ protocol: MERGE, coder: 'grep -c "^Line é" > count.txt' });
  box.write('../scratch/spec.md', 'Line é\n'.repeat(MB / 8 - 1));
  expect(signalbox(box, 'run', '--spec-file', '../scratch/spec.md').status).toBe('completed');
  expect(Number(box.read('count.txt'))).toBe(MB / 8 - 1);
});

test('output larger than the cap, in one line or many, and not UTF-8, works and leaves small logs', () => {
  const flood = `head -c ${CAP_MB * MB} /dev/zero; echo; yes "$(printf 'caf\\351 \\377 %0500d' 0)" | head -c ${50 * MB}`;
  const box = sandbox({
    protocol: { ...MERGE, test: `head -c ${50 * MB} /dev/urandom; test -f work.txt` },
    coder: `${flood}; printf '\\nthe end\\n'; echo done > work.txt`,
  });
  const { status, job_id } = signalbox(box, 'run', 'Work');
  expect(status).toBe('completed');
  expect(signalbox(box, 'job', 'logs', job_id, '--tail', '5').text).toContain('the end');
  const logs = readdirSync(box.stateDir, { recursive: true, encoding: 'utf8' }).filter((path) => /\.log\b/.test(path));
  expect(logs.some((path) => path.endsWith('stdout.log'))).toBe(true);
  expect(logs.filter((path) => statSync(join(box.stateDir, path)).size > 24 * MB)).toEqual([]);
  expect(box.read(join(box.stateDir, 'supervisor.log'))).toBe('');
});
