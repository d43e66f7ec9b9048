// Every version must open and finish the state of every released format. `test/scenarios/` makes the fixtures.
import { readdirSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { unpack } from '../support/fixture.js';
import { sandboxes } from '../support/sandbox.js';
import { FIXTURES } from '../support/stored.js';

const sandbox = sandboxes(afterEach);
/** The released formats. */
const FORMATS = [1];
const fixture = (format: number) => join(FIXTURES, `format-${format}.json`);
const FINISH = 'echo done > "${SIGNALBOX_TASK_NAME:-lone}.txt"';

test.each(FORMATS)('state of format %i, with a job in mid-flight, is opened and finished', async (format) => {
  const box = sandbox({ coder: FINISH });
  unpack(box, readFileSync(fixture(format), 'utf8'));
  expect([box.read('landed.txt'), box.read('begun.txt')]).toEqual(['done\n', null]);
  expect(box.read(join(box.stateDir, 'journal.log'))).toContain('done.merged');

  const { jobs } = (await box.run(['job', 'list'])).json;
  const queued = jobs.find(({ kind }: any) => kind === 'queue');
  expect((await box.run(['job', 'wait', queued.job_id])).json.status).toBe('completed');
  const halted = jobs.find(({ status }: any) => status === 'failed');
  expect((await box.run(['job', 'retry', halted.job_id])).json.status).toBe('completed');

  const files = ['begun.txt', 'half.txt', 'landed.txt', 'last.txt', 'lone.txt', 'wrong.txt'];
  expect(readdirSync(box.repo).filter((name) => name.endsWith('.txt'))).toEqual(files);
  expect([box.launches, (await box.run(['audit', 'verify'])).json.valid]).toEqual([3, true]);
});

const files = readdirSync(FIXTURES, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.json'));

test.each(files)('%s holds no path of a machine and no private key', (name) => {
  const text = readFileSync(join(FIXTURES, name), 'utf8').replace(/@SANDBOX@[\w./-]*/g, '');
  for (const trace of [`${tmpdir()}/`, `${homedir()}/`, join(FIXTURES, '../../../'), 'PRIVATE KEY'])
    expect(text).not.toContain(trace);
});
