import { resolve } from 'node:path';
import { boolean, string } from '@oclif/core/flags';
import { MAX_SPEC_MEGABYTES, readTextFile } from '../config/text-file.js';
import { expectWork } from '../operations/context.js';
import type { JobView } from '../operations/views/job.js';
import { codeOf, messageOf, Refusal } from '../system/errors.js';
import { optionalArg, SignalboxCommand, usageError, type Answer } from './cli/command.js';
import { backgroundFlag, retryFlags, setupFlags } from './cli/flags.js';
import { retryRequest } from './cli/retry-request.js';

/** The flags that work with only one of the three ways to run. */
const OWN_FLAGS = {
  'a spec': ['check', 'changes-tests', 'spec-file', 'module', 'no-isolation'],
  '--plan': ['plan', 'reset'],
  '--retry': ['retry', ...Object.keys(retryFlags)],
};

function refuseStrayFlags(way: keyof typeof OWN_FLAGS, flags: Record<string, unknown>): void {
  for (const [owner, names] of Object.entries(OWN_FLAGS)) {
    const stray = owner !== way && names.find((name) => flags[name] !== undefined && flags[name] !== false);
    if (stray) throw usageError(way === 'a spec' ? `--${stray} needs ${owner}.` : `--${stray} cannot go with ${way}.`);
  }
}

function readSpec(typed: string | undefined, file: string | undefined): string {
  if (typed !== undefined && file !== undefined) throw usageError('Give a spec or --spec-file, not both.');
  if (typed && /^\S+\.(md|markdown|txt)$/i.test(typed))
    throw usageError(
      `${typed} is a file name, not a spec.`,
      'Put --plan before a plan, or --spec-file before one task.',
    );
  if (typed !== undefined) return typed;
  if (file === undefined) throw usageError('Nothing to run: give a spec, --spec-file, --plan or --retry.');
  try {
    return readTextFile(resolve(file), MAX_SPEC_MEGABYTES);
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new Refusal(
      'bad_spec_file',
      `${file} cannot be read: ${cause}.`,
      `Name a UTF-8 text file of at most ${MAX_SPEC_MEGABYTES} MB.`,
    );
  }
}

export default class Run extends SignalboxCommand {
  static override summary = 'Run a task or a plan, or retry a task.';
  static override description =
    'Follows the job, and Ctrl-C cancels it. Exits 0 when the work is on the base branch, 1 when it halted or was refused, ' +
    '2 when it passed but has not landed, 5 when a plan stopped, and 130 when cancelled.';
  static override examples = [
    'signalbox run "Add a --verbose flag" --check "shell: ./cli --verbose" --delivery merge',
    'signalbox run --plan docs/release.md --background',
    'signalbox run --retry task_0mf3 "Keep the old name as an alias"',
  ];
  static override args = { spec: optionalArg('What to do. With --retry: guidance.') };
  static override flags = {
    check: string({
      description: 'A hint that must hold, without its brackets.',
      multiple: true,
      multipleNonGreedy: true,
      helpValue: 'HINT',
    }),
    'changes-tests': string({
      description: 'Existing tests that the task is meant to change.',
      multiple: true,
      multipleNonGreedy: true,
      helpValue: 'GLOBS',
    }),
    'spec-file': string({ description: 'Read the spec from a file.', helpValue: 'FILE' }),
    module: string({ description: "Keep the change within one of the protocol's modules.", helpValue: 'NAME' }),
    'no-isolation': boolean({ description: 'Work in your checkout instead of a worktree.' }),
    plan: string({ description: 'Start or resume a plan.', helpValue: 'FILE|NAME' }),
    reset: boolean({ description: 'With --plan: archive its state and start over.' }),
    retry: string({ description: 'Run a task again, with its work kept.', helpValue: 'TASK' }),
    ...retryFlags,
    ...setupFlags,
    ...backgroundFlag,
  };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(Run);
    const { plan, retry, mode, delivery, model } = flags;
    // The operations are imported late, so that they load while the supervisor starts.
    const follow = async (start: () => Promise<JobView>): Promise<Answer> => {
      expectWork(this.context);
      return (await import('./cli/follow.js')).startAndFollow(this.context, flags.background, start);
    };
    const submit = (): Promise<typeof import('../operations/submit.js')> => import('../operations/submit.js');
    if (retry !== undefined) {
      refuseStrayFlags('--retry', flags);
      const request = retryRequest(args.spec, flags);
      return follow(async () => (await import('../operations/rerun.js')).retryTask(this.context, retry, request));
    }
    if (plan !== undefined) {
      refuseStrayFlags('--plan', flags);
      if (args.spec !== undefined) throw usageError('A spec cannot go with --plan.');
      return follow(async () =>
        (await submit()).runPlan(this.context, { plan, reset: flags.reset, mode, delivery, model }),
      );
    }
    refuseStrayFlags('a spec', flags);
    const task = {
      spec: readSpec(args.spec, flags['spec-file']),
      checks: flags.check,
      changesTests: flags['changes-tests'],
      module: flags.module,
    };
    return follow(async () =>
      (await submit()).runTask(this.context, { ...task, isolated: !flags['no-isolation'], mode, delivery, model }),
    );
  }
}
