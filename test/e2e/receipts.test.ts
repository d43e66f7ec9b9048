import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, expect, test } from '@jest/globals';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';

const sandbox = sandboxes(afterEach);
const MERGE = { delivery: 'merge' };
const RUN = ['run', 'Render the chart', '--check', 'file-exists: chart.txt'];
const blocker = (who_moves: string) => ({ what: 'plotter: not found', who_moves, needed: 'Install plotter' });
const handIn = (receipt: object) => `echo '${JSON.stringify(receipt)}' > "$SIGNALBOX_RECEIPT"`;
const scratch = (box: Sandbox, name: string) => box.read(join(box.scratch, name));

test('a missing dependency is a blocker after one attempt; once repaired, the task resumes from its checkpoint', async () => {
  const receipt = {
    blockers: [blocker('operator')],
    observations: ['The log says hunter2-hunter2'],
    cause: 'The image lacks it',
    confidence: 'high',
    commits: ['0000000'],
    files_done: ['invented.txt'],
    next_step: 'Run plotter on data.txt',
  };
  const coder = `cat > "$SCRATCH/prompt"
    if command -v plotter; then plotter < data.txt > chart.txt; exit; fi
    echo "data of attempt $SIGNALBOX_ATTEMPT" > data.txt
    echo '${JSON.stringify(receipt)}' | signalbox task result --file -`;
  const box = sandbox({ protocol: { ...MERGE, env: ['PLOT_TOKEN'] }, coder });
  const env = { PLOT_TOKEN: 'hunter2-hunter2' };

  const { code, json } = await box.run(RUN, { env });
  const commit = box.git('rev-parse', json.delivery.branch);
  expect([code, json.attempts, box.launches]).toEqual([1, 1, 1]);
  expect(json.halt).toMatchObject({
    halt_type: 'environment_error',
    blockers: [blocker('operator')],
    checkpoint: { commit, changed_files: ['data.txt'], next_step: receipt.next_step },
  });
  expect(json.next.slice(0, 2)).toMatchObject([{ action: 'unblock', who: 'operator' }, { action: 'retry' }]);
  const { stdout } = await box.text(['task', 'show', json.task_id]);
  expect(stdout).toMatch(/Checkpoint: \w+, which changes data.txt\n +Next step: Run plotter/);
  expect(stdout).toMatch(/observed:\n +The log says \[redacted\]\n\nThe worker infers \(confidence: high\)/);
  expect(box.read(join(box.stateDir, 'tasks', json.task_id, 'attempts/1/receipt.json'))).toContain('says [redacted]');

  box.script('plotter', 'cat');
  expect((await box.run(['run', '--retry', json.task_id], { env })).code).toBe(0);
  expect(box.read('chart.txt')).toBe('data of attempt 1\n');
  expect(scratch(box, 'prompt')).toMatch(new RegExp(`Candidate commit: ${commit}[^]*Next step: Run plotter`));
  expect((await box.run(['task', 'show', json.task_id])).json.checkpoint).toBeNull();
});

test('a blocker and its checkpoint reach the report and the notification', async () => {
  const coder = `touch data.txt; ${handIn({ blockers: [blocker('operator')], next_step: 'Plot it' })}`;
  const plan =
    '## Task: chart — Render\n\n### Description\nDo it.\n\n### Acceptance Criteria\n- [ ] x [file-exists: chart.txt]\n';
  const box = sandbox({ coder, files: { 'plan.md': plan } });
  let told = '';
  const server = createServer(async (request, response) => response.end((told = await text(request)))).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const targets = [
    { type: 'ntfy', name: 'phone', url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/topic` },
  ];
  box.write(
    join(box.env.SIGNALBOX_HOME, 'config.yml'),
    JSON.stringify({ notifications: { targets, events: ['task_halted'] } }),
  );

  const { commit } = (await box.run(['run', '--plan', 'plan.md'])).json.tasks[0].halt.checkpoint;
  for (const shown of [(await box.text(['report', 'plan'])).stdout, await waitFor(() => told)])
    for (const part of [...Object.values(blocker('operator')), commit.slice(0, 10), 'Plot it'])
      expect(shown).toContain(part);
  server.close();
});

test("an owner's blocker waits for a person, also when the coder exits with an error", async () => {
  const coder = `echo x > chart.txt; test "$SIGNALBOX_ATTEMPT" = 2 && exit; ${handIn({ blockers: [blocker('owner')] })}; exit 1`;
  const box = sandbox({ protocol: MERGE, coder });
  const { json } = await box.run(RUN);
  expect([json.halt.halt_type, json.halt.reason, box.launches]).toEqual(['escalate', 'worker_blocked', 1]);
  const { code, output } = await onTerminal(box, ['authorize', json.task_id], ['y']);
  expect(output).toContain('Install plotter');
  expect([code, box.launches]).toEqual([0, 2]);
});

test('a worker that was blocked before it changed anything resumes, although the tests were green', async () => {
  const blockers = [{ what: 'No database', who_moves: 'operator', needed: 'Start it' }];
  const coder = `if [ "$SIGNALBOX_ATTEMPT" = 1 ]; then ${handIn({ blockers })}; else touch chart.txt; fi`;
  const box = sandbox({ protocol: { ...MERGE, test: 'true' }, coder });
  const { json } = await box.run(['run', 'Draw']);
  expect(json.halt).toMatchObject({ halt_type: 'escalate', reason: 'worker_blocked', blockers });
  expect([(await onTerminal(box, ['authorize', json.task_id], ['y'])).code, box.read('chart.txt')]).toEqual([0, '']);
});

test('green gates do not outvote a failed criterion in the receipt, even after a fault in between', async () => {
  const validators = [{ id: 'lint', command: 'test -f "$SCRATCH/mended" || exit 127' }];
  const coder = `touch chart.txt; ${handIn({ criteria: [{ id: 'c1', passed: false }] })}`;
  const box = sandbox({ protocol: { ...MERGE, validators }, coder });
  const { json } = await box.run(RUN);
  expect(json.halt.halt_type).toBe('validator_error');
  box.write(join(box.scratch, 'mended'), '');
  const again = await box.run(['run', '--retry', json.task_id]);
  expect(again.json).toMatchObject({ halt: { halt_type: 'escalate', reason: 'worker_doubts' }, attempts: 1 });
});

test('a claim of success passes nothing, and a refused receipt is explained to the next attempt', async () => {
  const lacking = { blockers: [{ what: 'stuck', who_moves: 'operator' }] };
  const coder = `cat > "$SCRATCH/prompt"
    if [ "$SIGNALBOX_ATTEMPT" = 1 ]; then ${handIn(lacking)}; else ${handIn({ criteria: [{ id: 'c1', passed: true }] })}; fi`;
  const box = sandbox({ protocol: MERGE, coder });
  const { json } = await box.run(RUN);
  expect([json.halt.halt_type, json.halt.blockers, json.attempts]).toEqual(['blocker', undefined, 2]);
  expect(scratch(box, 'prompt')).toContain('The receipt was refused: blockers[0].needed is missing.');
});

test('task result replays a key, and is refused for a bad receipt and outside or after its execution', async () => {
  const coder = `echo "$SIGNALBOX_RECEIPT" > "$SCRATCH/path"; touch chart.txt
    say() { echo "$2" | signalbox task result --json --file - --idempotency-key "$1" >> "$SCRATCH/answers"; }
    say a '{"next_step": "one"}'; say b '{"next_step": "two", "mood": 1}'
    say a '{ "next_step":"one" }'; say a '{"next_step": "three"}'; say c '{"blockers": [{"what": "x"}]}'; true`;
  const box = sandbox({ protocol: MERGE, coder });
  const { json } = await box.run(RUN);
  const answers = (scratch(box, 'answers') ?? '')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers.map(({ ignored, error }) => ignored ?? error.code)).toEqual([
    [],
    ['mood'],
    [],
    'idempotency_conflict',
    'bad_receipt',
  ]);
  expect((await box.run(['task', 'show', json.task_id])).json.checkpoint.next_step).toBe('two');

  box.write('receipt.json', '{}');
  const late = { env: { SIGNALBOX_RECEIPT: scratch(box, 'path')!.trim() } };
  const refusals = await Promise.all(
    [{}, late].map((options) => box.run(['task', 'result', '--file', 'receipt.json'], options)),
  );
  expect(refusals.map(({ json }) => json.error.code)).toEqual(['no_execution', 'capability_expired']);
});
