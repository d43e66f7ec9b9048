import { getMeta } from '../operations/usage.js';
import { requiredArg, SignalboxCommand, type Answer } from './cli/command.js';
import { costText, dollars, duration, paragraphs, table } from './print/words.js';

const HEADINGS = ['ROLE', 'MODEL', 'INPUT', 'OUTPUT', 'CACHE READ', 'CACHE WRITE', 'TIME', 'OUTCOME', 'COST'];

export default class Meta extends SignalboxCommand {
  static override summary = 'Show the model calls, tokens and cost of a job or task.';
  static override examples = ['signalbox meta j_0mf3', 'signalbox meta task_0mf3 --json'];
  static override args = { id: requiredArg('A job, or a task with all its runs.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(Meta);
    const view = getMeta(this.context, args.id);
    const rows = view.usage.map((call) => [
      call.role,
      call.served_model ?? call.model ?? '?',
      ...[call.input_tokens, call.output_tokens, call.cache_read_tokens, call.cache_write_tokens].map((tokens) =>
        String(tokens ?? '?'),
      ),
      duration(call.duration_ms),
      call.outcome,
      call.cost === null ? 'unknown' : `${dollars(call.cost)} (${call.cost_source})`,
    ]);
    const calls =
      rows.length > 0 ? `${table([HEADINGS, ...rows])}\n\nCost: ${costText(view.cost)}` : 'No calls are recorded.';
    return {
      view,
      text: () => paragraphs(`${view.id} ${view.status} after ${duration(view.duration_ms)}: ${view.title}`, calls),
    };
  }
}
