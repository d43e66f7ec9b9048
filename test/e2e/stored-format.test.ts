// Every version must open and finish the state of every released format. `npm run fixture` remakes the file of the
// present format, which is right only until that format is released.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { FORMAT } from '../../src/store/documents.js';
import { listFolder } from '../../src/system/files.js';
import { pack, unpack } from '../support/fixture.js';
import { killAll } from '../support/processes.js';
import { Sabotage, sabotagedBuild } from '../support/sabotage.js';
import { sandboxes, waitFor } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const FOLDER = fileURLToPath(new URL('../fixtures/state', import.meta.url));
const FORMATS = Array.from({ length: FORMAT }, (_, index) => index + 1);
const fixture = (format: number) => join(FOLDER, `format-${format}.json`);
const FINISH = 'echo done > "${SIGNALBOX_TASK_NAME:-lone}.txt"';

const section = (name: string, needs = '') => `## Task: ${name} — Write ${name}.txt
**Depends-on**: [${needs}]
### Description
Write the file.
### Acceptance Criteria
- [ ] it is there [file-exists: ${name}.txt]
`;

/** A halted task, and a queue's plan at the moment of a power cut: one task has just landed and one is half coded. */
async function remake() {
  const build = sabotagedBuild();
  const box = sandbox({
    cli: build.cli,
    protocol: { coder: { agent: 'command', command: 'coder' }, delivery: 'merge', test: 'true' },
    files: { 'plan.md': `# PRD: Three files\n${section('landed')}${section('begun')}${section('last', 'landed')}` },
    coder: `case $SIGNALBOX_TASK_NAME in
      begun) echo half > half.txt; touch "$SCRATCH/begun"; sleep 600 ;;
      landed) until [ -e "$SCRATCH/begun" ]; do sleep 0.05; done; ${FINISH} ;;
      *) echo wrong > wrong.txt ;;
    esac`,
  });
  const sabotage = new Sabotage(join(box.scratch, 'sabotage'));
  Object.assign(box.env, { PATH: `${box.bin}:/usr/bin:/bin`, SABOTAGE: sabotage.folder });
  sabotage.order({ only: '^after saving task done.merged' });
  await box.run(['run', 'Write lone.txt', '--check', 'file-exists: lone.txt']);
  await box.run(['queue', 'add', 'plan.md']);
  await box.run(['queue', 'run', '--background']);
  await waitFor(() => sabotage.kills.length > 0);
  killAll(box);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(fixture(FORMAT), pack(box));
  sabotage.standDown();
  return build;
}

let remade: { remove: () => void } | undefined;
if (process.env.REMAKE_FIXTURE) beforeAll(async () => void (remade = await remake()));
afterAll(() => remade?.remove());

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
  expect(listFolder(box.repo).filter((name) => name.endsWith('.txt'))).toEqual(files);
  expect([box.launches, (await box.run(['audit', 'verify'])).json.valid]).toEqual([3, true]);
});

test.each(FORMATS)('the fixture of format %i holds no path of a machine', (format) => {
  const text = readFileSync(fixture(format), 'utf8').replace(/@SANDBOX@[\w./-]*/g, '');
  for (const path of [`${tmpdir()}/`, `${homedir()}/`, join(FOLDER, '../../../')]) expect(text).not.toContain(path);
});
