import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pendingReviews } from '../../machines/task/rules/reviews.js';
import { listActive } from '../../src/store/documents.js';
import { recordsOf } from '../support/records.js';
import { waitFor } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';
import type { Dice } from './dice.js';
import type { Scenario } from './scenario.js';

const PATIENCE_MS = 120_000;
const MOST_MOVES = 12;
/** Refusals that pass: the command is typed again. */
const PASSING = ['disk_full', 'system_error', 'git_failed', 'plan_busy', 'plan_running'];

/** Refusals of a command that was killed only after it had taken effect. */
const DONE_ALREADY = ['job_ended', 'already_queued', 'queue_running'];

/** Plays the user: runs the plan, cancels, signs and lands. A command that is killed is typed again. */
export class Operator {
  /** Every job that a command said was accepted. */
  readonly accepted = new Set<string>();
  /** What the user had to put right: tasks that stopped on a fault, and what a dead git left in their checkout. */
  readonly repairs: string[] = [];

  constructor(
    private readonly scenario: Scenario,
    private readonly dice: Dice,
    private readonly calmDown: () => Promise<void>,
  ) {}

  private get box() {
    return this.scenario.box;
  }

  async work(): Promise<void> {
    const cancels = this.dice.chance(0.4);
    const queued = this.scenario.delivery === 'merge' && this.dice.chance(0.3);
    if (queued) await this.type('queue', 'add', 'plan.md');
    const started = await this.type(...(queued ? ['queue', 'run'] : ['run', '--plan', 'plan.md']), '--background');
    const job_id = started.job_id ?? /j_\w+/.exec(started.error.message)![0];
    await this.type('run', 'Never finish', '--background');
    await sleep(this.dice.between(0, 3000));
    if (cancels) await this.type('job', 'cancel', job_id);
    await waitFor(async () => !(await this.cancelLoneTasks()), 'the lone tasks to be cancelled', PATIENCE_MS);
    await this.type('job', 'wait', job_id);

    for (let move = 0; move < MOST_MOVES; move++) {
      await this.settle();
      if (!(await this.move())) return;
    }
    throw new Error(`The plan had not ended as it should after ${MOST_MOVES} moves.`);
  }

  /** A submission that was killed before its answer may have been accepted all the same, and may show only later. */
  async settle(): Promise<void> {
    const quiet = async () => !(await this.cancelLoneTasks()) && listActive(this.box.stateDir).length === 0;
    await waitFor(quiet, 'every job to end', PATIENCE_MS);
  }

  private async cancelLoneTasks(): Promise<boolean> {
    const open = recordsOf(this.box, 'job').filter(
      ({ context }) => context.title === 'Never finish' && !context.outcome,
    );
    for (const { context } of open) await this.type('job', 'cancel', context.id);
    return open.length > 0;
  }

  /** Makes the next move that the plan calls for, if there is one. */
  private async move(): Promise<boolean> {
    const { box, expected, delivery } = this.scenario;
    const [plan] = recordsOf(box, 'plan');
    // A queue may be cancelled before it has started its plan.
    if (!plan) return this.type('run', '--plan', 'plan.md').then(() => true);
    const tasks = recordsOf(box, 'task').filter(({ context }) => context.identity.plan);
    const unsigned = tasks.find(
      ({ state, context }) =>
        state === 'halted.escalate' || (state === 'done.kept' && pendingReviews(context).length > 0),
    );
    const stopped = tasks.filter(({ state, context }) => {
      const mayBeBlocked = state === 'halted.blocker' && expected[context.identity.plan!.task] === 'blocked';
      return /^(halted|unmerged)\./.test(state) && state !== 'halted.escalate' && !mayBeBlocked;
    });
    const trouble = [...stopped, plan].flatMap(({ state, context }) => {
      const { halt, bounce } = 'run' in context ? { ...context.run, ...context.delivery } : context;
      const why = /^(halted|stopped)/.test(state) ? halt && `${halt.reason}: ${halt.hint}` : bounce?.detail;
      return why ? `${state}: ${why}` : [];
    });
    const ended = plan.context.nodes.every(({ name, task }) => (task?.status ?? 'pending') === expected[name]);

    const rejected = stopped.find(({ state }) => state === 'halted.blocker');
    if (rejected) throw new Error(`A fault was reported as a verdict: ${JSON.stringify(rejected.context.run.halt)}`);

    if (trouble.length > 0) {
      this.repairs.push(...trouble);
      await this.calmDown();
      this.tidyCheckout();
      await this.type('run', '--plan', 'plan.md');
    } else if (unsigned) await onTerminal(box, ['authorize', unsigned.context.identity.id, '--proceed'], ['y']);
    else if (!ended || plan.state === 'cancelled') await this.type('run', '--plan', 'plan.md');
    else if (delivery === 'branch' && plan.state !== 'completed') await this.type('land', 'plan');
    else return false;
    return true;
  }

  /** Signalbox never deletes a lock that may be the user's, nor resets their checkout. */
  private tidyCheckout(): void {
    const gitDir = join(this.box.repo, '.git');
    const locks = ['.', 'refs/heads'].flatMap((folder) =>
      readdirSync(join(gitDir, folder)).flatMap((name) => (name.endsWith('.lock') ? join(gitDir, folder, name) : [])),
    );
    for (const lock of locks) rmSync(lock);
    if (!this.scenario.checkedOut) return;
    this.box.git('reset', '-q', '--hard');
    this.box.git('clean', '-fdq', '-e', 'notes.txt');
  }

  private async type(...args: string[]): Promise<any> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
      const { child, done } = this.box.start(['--json', ...args]);
      const timer = setTimeout(() => child.kill('SIGKILL'), deadline - Date.now());
      const { code, stdout, stderr } = await done.finally(() => clearTimeout(timer));
      if (code === null) continue;
      if (!stdout) throw new Error(`signalbox ${args.join(' ')} gave no JSON: ${stderr}`);
      const answer = JSON.parse(stdout);
      if (answer.job_id) this.accepted.add(answer.job_id);
      if (answer.ok || DONE_ALREADY.includes(answer.error.code)) return answer;
      if (!PASSING.includes(answer.error.code)) throw new Error(`signalbox ${args.join(' ')} was refused: ${stdout}`);
    }
    throw new Error(`signalbox ${args.join(' ')} never ended.`);
  }
}
