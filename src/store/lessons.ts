import * as z from 'zod/mini';
import { maybeText, texts } from '../../machines/schemas.js';
import { text } from '../agents/fields.js';
import { Refusal } from '../system/errors.js';
import { unlessDamaged, type Shape } from './format.js';

/** One file, relative to the state folder. It is bounded, so reading it costs the same for ever. */
export const LESSONS_FILE = 'lessons.json';
export const MOST_LESSONS = 200;

/** What got a task out of a stall. */
const lessonSchema = z.object({
  id: text,
  task_id: text,
  title: text,
  /** What kept failing. */
  symptom: text,
  /** The guidance that came before the pass, if there was any. */
  remedy: maybeText,
  /** The files that changed between the stall and the pass. */
  files: texts,
  signature: text,
  at: text,
});

export type Lesson = z.infer<typeof lessonSchema>;

/** Newest first. `read` opens the file, from the disk or through the supervisor's store. */
export function readLessons(read: (file: string, shape: Shape<Lesson[]>) => Lesson[] | null): Lesson[] {
  const lessons = unlessDamaged(() => read(LESSONS_FILE, { schema: z.array(lessonSchema) }) ?? []);
  if (lessons) return lessons;
  const hint = 'Start afresh with `signalbox lessons delete --all`.';
  throw new Refusal('damaged_record', `The record ${LESSONS_FILE} in the state folder is damaged.`, hint);
}
