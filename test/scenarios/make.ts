// Makes the fixtures of format 1: `SIGNALBOX_DIST=<the dist of a release with format 1> npm run fixture`.
// Add `-- -t <name>` for one of them.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { neutral, pack } from '../support/fixture.js';
import { orchestrators } from '../support/mcp.js';
import { killAll } from '../support/processes.js';
import { sabotagedBuild } from '../support/sabotage.js';
import { sandboxes, type Sandbox } from '../support/sandbox.js';
import { answersTo, FIXTURES, openFixture } from '../support/stored.js';
import * as atRest from './at-rest.js';
import * as inFlight from './in-flight.js';
import { cutPower } from './power-cut.js';
import { Stage } from './stage.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);
const FOLDER = join(FIXTURES, 'format-1');

/** Plays a scenario, ends it as a power cut would, and packs what it left. */
async function packAfter(box: Sandbox, play: () => Promise<void>): Promise<string> {
  try {
    await play();
    killAll(box);
    const [job] = readdirSync(join(box.stateDir, 'jobs'));
    // A later build must not overwrite what the release stored.
    expect(JSON.parse(box.read(join(box.stateDir, 'jobs', job!, 'state.json'))!).format).toBe(1);
    return pack(box);
  } finally {
    // Else the sandbox's clean-up would wake the work, and wait for scripts that are held.
    killAll(box);
    rmSync(box.stateDir, { recursive: true, force: true });
  }
}

/** The lists, and the view of each task, each plan and each job that no other has taken up or started. */
async function questionsOn(box: Sandbox): Promise<string[]> {
  const lists = ['job list --limit 100', 'task list --limit 100', 'plan list'];
  const [{ jobs }, { tasks }, { plans }] = Object.values(await answersTo(box, lists));
  return [
    ...[lists[0]!, 'plan list', 'queue list', 'status', 'authorize', 'lessons list'],
    ...tasks.map(({ task_id }: any) => `task show ${task_id}`),
    ...jobs.flatMap((job: any) => (job.resumed_by || job.parent_job_id ? [] : `job status ${job.job_id}`)),
    ...plans.flatMap(({ plan_name }: any) => [`plan status ${plan_name}`, `report ${plan_name}`]),
  ];
}

/** Leaves out what depends on when it is asked. */
function timeless(this: any, key: string, value: unknown): unknown {
  const stillRuns = key === 'duration_ms' && this.ended_at === null;
  return stillRuns || key === 'supervisor' || (value && ['waiting_until', 'expires_at'].includes(key))
    ? undefined
    : value;
}

test.each([...Object.values(atRest), ...Object.values(inFlight)])('$name', async ({ name, moving, play }) => {
  // The usual protocol names its coder by path, which would stay in git's history.
  const box = sandbox({ protocol: null });
  const stage = new Stage(box, () => connect(box));
  const state = await packAfter(box, () => play(stage));
  const { answers, ...notes } = stage.notes;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, `${name}.json`), state);
  writeFileSync(join(FOLDER, `${name}.notes.json`), `${JSON.stringify(stage.notes, null, 1)}\n`);
  if (moving) return;

  // The answers are asked of a copy, as the tests ask them.
  const copy = sandbox();
  openFixture(copy, name);
  const lines = Object.entries(await answersTo(copy, await questionsOn(copy))).map(([line, answer]) => {
    expect(answer).toMatchObject({ ok: true });
    return `  ${JSON.stringify(line)}: ${JSON.stringify(answer, timeless)}`;
  });
  const text = `${JSON.stringify(notes, null, 1).slice(0, -2)},\n "answers": {\n${lines.join(',\n')}\n }\n}\n`;
  writeFileSync(join(FOLDER, `${name}.notes.json`), neutral(copy, text));
});

// This one was released with its format, and is made only if it is gone.
const FIRST = join(FIXTURES, 'format-1.json');
(existsSync(FIRST) ? test.skip : test)('power-cut', async () => {
  const build = sabotagedBuild();
  const box = sandbox({ cli: build.cli, protocol: null });
  writeFileSync(FIRST, await packAfter(box, () => cutPower(box)).finally(build.remove));
});
