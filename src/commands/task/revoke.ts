import { revokeTask } from '../../operations/workers.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';

export default class TaskRevoke extends SignalboxCommand {
  static override summary = 'Take a task back from its outside worker, and offer it again with the work so far.';
  static override examples = ['signalbox task revoke task_0mf3'];
  static override args = { task: requiredArg('The task, or a unique start of its id.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(TaskRevoke);
    const view = await revokeTask(this.context, args.task);
    return { view, text: () => `Revoked. ${view.task_id} will be offered again; no attempt is spent.` };
  }
}
