import { abandonTask } from '../../operations/control.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';

export default class TaskAbandon extends SignalboxCommand {
  static override summary = 'Give a task up, with its unlanded work.';
  static override examples = ['signalbox task abandon task_0mf3'];
  static override args = { task: requiredArg('The task, or a unique start of its id.') };

  async run(): Promise<Answer> {
    const { args } = await this.parse(TaskAbandon);
    const view = await abandonTask(this.context, args.task);
    return { view, text: () => `${view.task_id} is ${view.state}: ${view.title}` };
  }
}
