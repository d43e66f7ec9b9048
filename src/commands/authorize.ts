import { boolean } from '@oclif/core/flags';
import { commandLine } from '../../machines/moves.js';
import { listDecisions } from '../operations/attention.js';
import { decide, reviewTask } from '../operations/authorize.js';
import { getJob } from '../operations/jobs.js';
import { load } from '../operations/records.js';
import { taskSummary } from '../operations/tasks.js';
import { Refusal } from '../system/errors.js';
import { optionalArg, SignalboxCommand, usageError, type Answer } from './cli/command.js';
import { confirm, hasTerminal, isInsideJob } from './cli/confirm.js';
import { backgroundFlag } from './cli/flags.js';
import { startAndFollow } from './cli/follow.js';
import { writeText } from './cli/output.js';
import { reviewText, waitingText } from './print/task.js';
import { damagedText, lines, nextText, paragraphs } from './print/words.js';

function requirePerson(task: string): void {
  const hint = `A person runs \`${commandLine('authorize', task)}\` in a terminal of their own.`;
  if (isInsideJob()) throw new Refusal('inside_job', 'Nothing that runs inside a job can authorize.', hint, { task });
  if (!hasTerminal())
    throw new Refusal('terminal_required', 'Only a person at a terminal can authorize.', hint, { task });
}

export default class Authorize extends SignalboxCommand {
  static override summary = 'Decide an escalation, or list those that wait.';
  static override description =
    'Shows the concern, asks, and signs your decision. It needs a terminal, and never overrides a blocker.';
  static override examples = [
    'signalbox authorize',
    'signalbox authorize task_0mf3',
    'signalbox authorize task_0mf3 --halt',
  ];
  static override args = { task: optionalArg('The task to review.') };
  static override flags = {
    proceed: boolean({ description: 'Accept the concern and resume the task (the default).', exclusive: ['halt'] }),
    halt: boolean({ description: 'Refuse the work: the task becomes a blocker.' }),
    ...backgroundFlag,
  };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(Authorize);
    if (args.task === undefined) {
      if (flags.proceed || flags.halt) throw usageError('Name the task to decide.');
      const view = listDecisions(this.context);
      return {
        view,
        text: () => lines(waitingText(view.tasks) || 'Nothing waits for a decision.', damagedText(view.damaged)),
      };
    }
    const review = await reviewTask(this.context, args.task);
    requirePerson(review.task_id);
    writeText(reviewText(review), process.stderr);
    const decision = flags.halt ? 'halt' : 'proceed';
    if (!(await confirm(flags.halt ? 'Refuse this work?' : 'Accept this and proceed?')))
      throw new Refusal('not_confirmed', 'Nothing was decided.', 'The task still waits.', { task: review.task_id });

    const jobId = await decide(this.context, review, decision);
    if (jobId && !flags.halt)
      return startAndFollow(this.context, flags.background, () => Promise.resolve(getJob(this.context, jobId)));
    const task = taskSummary(this.context, load(this.context, 'task', review.task_id));
    return {
      view: { ...task, decision },
      text: () => paragraphs(`Signed: ${decision}. ${task.task_id} is ${task.state}.`, nextText(task.next)),
    };
  }
}
