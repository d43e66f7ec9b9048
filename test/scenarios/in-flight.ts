import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLAUDE } from '../support/mock-claude.js';
import { leave, seen, task, writePlan } from '../support/plans.js';
import { waitFor } from '../support/sandbox.js';
import { hold, type Scenario } from './stage.js';

/** An outside worker holds a lease and has written a file, and a coder waits for its usage limit to reset. */
export const waits: Scenario = {
  name: 'waits',
  async play(stage) {
    const modes = { outside: { coder: { agent: 'external' } }, claude: { coder: { agent: 'claude' } } };
    stage.setUp({ test: 'true', modes }, `limited) echo half > half.txt; ${CLAUDE.limitFor(3600)}; exit 1 ;;`);
    await stage.run('limited', 'waiting', ['--mode', 'claude']);
    const task_id = await stage.run('leased', 'outside.offered', ['--mode', 'outside']);
    const { capability, worktree } = await (await stage.connect()).call('claim_task', { task_id, worker: 'ada' });
    writeFileSync(join(worktree, 'early.txt'), 'early\n');
    stage.notes.capability = capability;
    await stage.reach('leased', 'outside.claimed');
  },
};

/** The train tests a batch of three of a plan's tasks. One has landed before them, and one needs them. */
export const batch: Scenario = {
  name: 'batch',
  moving: true,
  async play(stage) {
    const { box } = stage;
    const riders = ['one', 'two', 'three'];
    writePlan(box, 'batch', ...['first', ...riders].map((name) => task(name)), task('last', { needs: riders }));
    stage.setUp({ test: 'gate' }, `first|${riders.join('|')}) ${hold('$name')}; echo good > $name.txt ;;`);
    // Only the train's candidates hold the person's commit.
    box.script(
      'gate',
      `test -f person.txt || exit 0\nif [ -f one.txt ]; then ${hold('batch')}; else ${hold('train')}; fi`,
    );
    await box.run(['run', '--plan', 'batch', '--background']);
    for (const name of ['first', ...riders]) await seen(box, `at-${name}`);
    await stage.noteTasksOf('batch');
    box.commit({ 'person.txt': '' }, 'By hand');
    leave(box, 'go-first');
    await seen(box, 'at-train');
    for (const name of riders) leave(box, `go-${name}`);
    for (const name of riders) await stage.reach(name, 'delivering.onTrain');
    leave(box, 'go-train');
    await seen(box, 'at-batch');
    await waitFor(() => stage.stored('train', 'main').context.batch.length === riders.length);
  },
};

/** One coder holds the only slot. A repair waits for it in `coding`, and a retry with `--fresh-start` in `pending`. */
export const slots: Scenario = {
  name: 'slots',
  moving: true,
  async play(stage) {
    const { box } = stage;
    stage.setUp(
      { test: 'gate', limits: { concurrency: 1 }, modes: { once: { limits: { attempts: 1 } } } },
      `fresh) echo bad > stale.txt ;;
      repaired) echo bad > repaired.txt; echo half > half.txt ;;
      holder) echo begun > begun.txt; ${hold('holder')} ;;`,
    );
    const fresh = await stage.run('fresh', 'halted.blocker', ['--check', 'file-exists: fresh.txt', '--mode', 'once']);
    box.script('gate', `grep -qs bad repaired.txt || exit 0\n${hold('judging')}; exit 1`);
    await stage.start('repaired', []);
    await seen(box, 'at-judging');
    await stage.start('holder');
    await seen(box, 'at-holder');
    leave(box, 'go-judging');
    await stage.reach('repaired', 'coding');
    await box.run(['run', '--retry', fresh, '--fresh-start', '--background']);
    await stage.reach('fresh', 'pending');
    await stage.reach('holder', 'coding');
  },
};

/** Cancelled while git was about to move a branch: a plan's `land`, a plan's update from its base, and a lone task. */
export const cancels: Scenario = {
  name: 'cancels',
  moving: true,
  async play(stage) {
    const { box } = stage;
    writePlan(box, 'kept', task('planned'));
    writePlan(box, 'behind', task('early'));
    stage.setUp({ test: 'true', modes: { side: { base: 'side' } } });
    box.git('branch', 'side');
    await box.run(['run', '--plan', 'behind', '--delivery', 'branch']);
    writePlan(box, 'behind', task('early'), task('late'));
    box.commit({}, 'Add a task');
    await box.run(['run', '--plan', 'kept', '--delivery', 'branch']);

    const git = realpathSync(join(box.bin, 'git'));
    rmSync(join(box.bin, 'git'));
    box.script(
      'git',
      `case "$*" in
        *--ff-only*) ${hold('main')} ;;
        *'signalbox: land refs/heads/side'*) ${hold('side')} ;;
        *'signalbox: land'*) ${hold('update')} ;;
      esac
      exec ${git} "$@"`,
    );
    const jobs = [await stage.start('lone', ['--mode', 'side'])];
    for (const line of ['land kept', 'run --plan behind --delivery branch'])
      jobs.push((await box.run([...line.split(' '), '--background'])).json.job_id);
    for (const mark of ['main', 'side', 'update']) await seen(box, `at-${mark}`);
    for (const job of jobs) box.start(['job', 'cancel', job]);
    for (const plan of ['kept', 'behind']) await waitFor(() => stage.stored('plan', plan).context.cancelRequested);
    await waitFor(() => stage.stored('task', stage.notes.tasks.lone!).context.cancelRequested);
  },
};
