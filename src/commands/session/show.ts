import { getSession } from '../../operations/sessions.js';
import { optionalArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { pagingFlags } from '../cli/flags.js';
import { sessionMarkdown } from '../print/report.js';

export default class SessionShow extends SignalboxCommand {
  static override summary = "Report on a session's jobs, with the decisions that wait for a person.";
  static override examples = ['signalbox session show', 'signalbox session show 2027-01-04'];
  static override args = {
    session: optionalArg("The session. Default: SIGNALBOX_SESSION, else today's, else the latest."),
  };
  static override flags = pagingFlags;

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(SessionShow);
    const view = getSession(this.context, args.session, flags);
    return { view, text: () => sessionMarkdown(view) };
  }
}
