import { retryJob } from '../../operations/rerun.js';
import { optionalArg, requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { backgroundFlag, retryFlags, setupFlags } from '../cli/flags.js';
import { startAndFollow } from '../cli/follow.js';
import { retryRequest } from '../cli/retry-request.js';

export default class JobRetry extends SignalboxCommand {
  static override summary = "Retry a job's task, or run its plan again.";
  static override examples = ['signalbox job retry j_0mf3', 'signalbox job retry j_0mf3 "Use the existing parser"'];
  static override args = {
    job: requiredArg('The job, or a unique start of its id.'),
    guidance: optionalArg('What the coder should do differently.'),
  };
  static override flags = { ...retryFlags, ...setupFlags, ...backgroundFlag };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(JobRetry);
    const request = retryRequest(args.guidance, flags);
    return startAndFollow(this.context, flags.background, () => retryJob(this.context, args.job, request));
  }
}
