import { string } from '@oclif/core/flags';
import { listTasks } from '../../operations/tasks.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { pagingFlags } from '../cli/flags.js';
import { taskTable } from '../print/task.js';
import { damagedText, lines, moreText } from '../print/words.js';

export default class TaskList extends SignalboxCommand {
  static override summary = 'List tasks, newest first.';
  static override examples = ['signalbox task list', 'signalbox task list --state halted'];
  static override flags = {
    state: string({
      description: 'Only states that start so, such as halted or done.kept.',
      multiple: true,
      helpValue: 'STATE',
    }),
    ...pagingFlags,
  };

  async run(): Promise<Answer> {
    const { flags } = await this.parse(TaskList);
    const view = listTasks(this.context, { ...flags, states: flags.state });
    return {
      view,
      text: () => lines(taskTable(view.tasks) || 'No tasks.', damagedText(view.damaged), moreText(view.next_cursor)),
    };
  }
}
