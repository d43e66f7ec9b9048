import type { Lesson } from '../../store/lessons.js';

const MOST_GIVEN = 3;
const MOST_CHARS_READ = 50_000;
const FEWEST_SHARED_WORDS = 3;
const LEAST_SHARE = 0.2;

/** Words that are in every task or every failure, and so tell nothing. */
const COMMON = new Set(
  `about add added after all also and any are been before but can change check code could create criterion does each
  error exist exists exited expected fail failed fails failure file files first fix for from grep has have instead into
  its make match matches must new not now one only pass passes run shell should src task test tests than that the their
  them then there these this use used was were what when which will with work would you your`.split(/\s+/),
);

function wordsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/\p{L}[\p{L}\p{N}]{2,}/gu) ?? [];
  return new Set(words.filter((word) => !COMMON.has(word)).map((word) => word.replace(/(?<=...)s$/, '')));
}

/** The few lessons that fit a task, best first: those of the same failure, of a file that it names, or of its words. */
export function matchLessons(lessons: Lesson[], task: { text: string; signature: string | null }): Lesson[] {
  const text = task.text.slice(0, MOST_CHARS_READ);
  const words = wordsOf(text);
  const paths = new Set(text.match(/[\p{L}\p{N}_./@-]+/gu)?.map((path) => path.replace(/^\.\/|\.$/g, '')));
  const scoreOf = ({ title, symptom, remedy, files, signature }: Lesson): number => {
    const own = [...wordsOf(`${title} ${symptom} ${remedy ?? ''}`)];
    const shared = own.filter((word) => words.has(word)).length;
    const share = shared / Math.min(own.length, words.size);
    return (
      (signature === task.signature ? 4 : 0) +
      (files.some((file) => paths.has(file)) ? 1 : 0) +
      (shared >= FEWEST_SHARED_WORDS && share >= LEAST_SHARE ? share : 0)
    );
  };
  return lessons
    .map((lesson) => ({ lesson, score: scoreOf(lesson) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_GIVEN)
    .map(({ lesson }) => lesson);
}
