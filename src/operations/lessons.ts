import { join } from 'node:path';
import { readStored } from '../store/format.js';
import { readLessons, type Lesson } from '../store/lessons.js';
import { request } from '../supervisor/process/socket-client.js';
import { Refusal } from '../system/errors.js';
import type { Context } from './context.js';

export function listLessons({ repository }: Context): Lesson[] {
  return readLessons((file, shape) => readStored(join(repository.stateDir, file), shape));
}

export async function deleteLesson(context: Context, typed: string): Promise<string> {
  const start = typed.startsWith('lesson_') ? typed : `lesson_${typed}`;
  const [lesson, other] = listLessons(context).filter(({ id }) => typed !== '' && id.startsWith(start));
  const quoted = JSON.stringify(typed.slice(0, 80));
  if (!lesson) throw new Refusal('lesson_not_found', `There is no lesson ${quoted}.`, 'See `signalbox lessons list`.');
  if (other) throw new Refusal('ambiguous_id', `${quoted} matches several lessons.`, 'Give more of the id.');
  await request(context.repository, 'delete_lessons', { ids: [lesson.id] });
  return lesson.id;
}

export async function deleteAllLessons({ repository }: Context): Promise<void> {
  await request(repository, 'delete_lessons', { ids: 'all' });
}
