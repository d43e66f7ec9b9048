import { listSessions } from '../../operations/sessions.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { pagingFlags } from '../cli/flags.js';
import { damagedText, lines, table } from '../print/words.js';

export default class SessionList extends SignalboxCommand {
  static override summary = 'List sessions, the most recently used first.';
  static override description =
    'A session is the jobs started from one MCP connection, under one SIGNALBOX_SESSION, or else on one day.';
  static override examples = ['signalbox session list'];
  static override flags = { limit: pagingFlags.limit };

  async run(): Promise<Answer> {
    const { flags } = await this.parse(SessionList);
    const view = listSessions(this.context, flags);
    const rows = view.sessions.map(({ session, via, jobs, pending_decisions, last_at, last_title }) =>
      [session, via, jobs, pending_decisions, last_at ?? '-', last_title].map(String),
    );
    const text = (): string =>
      lines(
        rows.length > 0
          ? table([['SESSION', 'VIA', 'JOBS', 'DECISIONS', 'LAST JOB', 'TITLE'], ...rows])
          : 'No sessions.',
        damagedText(view.damaged),
        view.more && 'There are more: raise --limit.',
      );
    return { view, text };
  }
}
