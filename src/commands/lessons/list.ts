import { listLessons } from '../../operations/lessons.js';
import { SignalboxCommand, type Answer } from '../cli/command.js';
import { indent, lines, paragraphs } from '../print/words.js';

export default class LessonsList extends SignalboxCommand {
  static override summary = 'List what got tasks out of stalls. Later tasks are told the few that fit.';
  static override examples = ['signalbox lessons list'];

  async run(): Promise<Answer> {
    await this.parse(LessonsList);
    const lessons = listLessons(this.context);
    const worded = lessons.map(({ id, title, symptom, remedy, files }) =>
      lines(
        `${id}  ${title}`,
        indent(lines(`Stalled on: ${symptom}`, remedy && `What helped: ${remedy}`, `Fixed in: ${files.join(', ')}`)),
      ),
    );
    return { view: { lessons }, text: () => paragraphs(...worded) || 'No task has recovered from a stall yet.' };
  }
}
