import { Refusal } from '../system/errors.js';

/** One file, relative to the state folder. It is bounded, so reading it costs the same for ever. */
export const LESSONS_FILE = 'lessons.json';
export const MOST_LESSONS = 200;

/** What got a task out of a stall. */
export interface Lesson {
  id: string;
  task_id: string;
  title: string;
  /** What kept failing. */
  symptom: string;
  /** The guidance that came before the pass, if there was any. */
  remedy: string | null;
  /** The files that changed between the stall and the pass. */
  files: string[];
  signature: string;
  at: string;
}

const isLesson = (value: Partial<Lesson> | null): boolean =>
  [value?.id, value?.title, value?.symptom, value?.remedy ?? ''].every((part) => typeof part === 'string') &&
  Array.isArray(value?.files);

/** Newest first. */
export function parseLessons(text: string | null): Lesson[] {
  try {
    const lessons = JSON.parse(text ?? '[]') as Lesson[];
    if (lessons.every(isLesson)) return lessons;
  } catch {
    // Reported below.
  }
  const hint = 'Start afresh with `signalbox lessons delete --all`.';
  throw new Refusal('damaged_record', `The record ${LESSONS_FILE} in the state folder is damaged.`, hint);
}
