import { boolean } from '@oclif/core/flags';
import { deleteAllLessons, deleteLesson } from '../../operations/lessons.js';
import { optionalArg, SignalboxCommand, usageError, type Answer } from '../cli/command.js';

export default class LessonsDelete extends SignalboxCommand {
  static override summary = 'Delete a lesson, so that no later task is told it.';
  static override examples = ['signalbox lessons delete lesson_3fa1', 'signalbox lessons delete --all'];
  static override args = { lesson: optionalArg('The lesson, or a unique start of its id.') };
  static override flags = { all: boolean({ description: 'Delete every lesson.' }) };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(LessonsDelete);
    if ((args.lesson === undefined) === !flags.all) throw usageError('Name one lesson, or pass --all.');
    if (args.lesson === undefined) {
      await deleteAllLessons(this.context);
      return { view: { deleted: 'all' }, text: () => 'Deleted every lesson.' };
    }
    const deleted = await deleteLesson(this.context, args.lesson);
    return { view: { deleted }, text: () => `Deleted ${deleted}.` };
  }
}
