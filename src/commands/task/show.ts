import { boolean } from '@oclif/core/flags';
import { getTask } from '../../operations/tasks.js';
import { requiredArg, SignalboxCommand, type Answer } from '../cli/command.js';
import { taskText } from '../print/task.js';

export default class TaskShow extends SignalboxCommand {
  static override summary = "Show a task's spec, attempts, halt and next moves.";
  static override examples = ['signalbox task show task_0mf3', 'signalbox task show task_0mf3 --diff'];
  static override args = { task: requiredArg('The task, or a unique start of its id.') };
  static override flags = { diff: boolean({ description: 'Also show its whole change.' }) };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(TaskShow);
    const view = await getTask(this.context, args.task, flags);
    return { view, text: () => taskText(view) };
  }
}
