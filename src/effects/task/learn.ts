import { changedFiles } from '../../git/commits.js';
import { LESSONS_FILE, MOST_LESSONS, type Lesson } from '../../store/lessons.js';
import { digest } from '../../system/digest.js';
import { messageOf } from '../../system/errors.js';
import { clip, plain } from '../../system/text.js';
import type { Effect, EffectRun } from '../runtime.js';
import { toolsOf, type TaskTools } from './shared/tools.js';

const MOST_CHARS = 500;
const MOST_FILES = 10;

async function keepLesson({ runtime, id, context }: EffectRun<'task'>, { task, resources }: TaskTools): Promise<void> {
  const { store } = runtime.engine;
  const {
    memory: { stall },
    work: { saved: work },
  } = context;
  if (!stall || !work) return;
  const [sinceStall, ofTask] = await Promise.all([
    changedFiles(resources.git, stall.tree, work.tree),
    changedFiles(resources.git, work.start, work.tree).then((files) => new Set(files)),
  ]);
  const files = sinceStall.filter((file) => ofTask.has(file));
  // If the same work now passes, the check was at fault, and a coder has nothing to learn from that.
  if (files.length === 0) return;

  const short = (text: string): string => clip(resources.redactor()(plain(text)), MOST_CHARS).replace(/\s+/g, ' ');
  const earlier = store.blob('task', stall.blob).guidance;
  const remedy = task.guidance.findLast((text) => !earlier.includes(text)) ?? stall.advice;
  const lesson: Lesson = {
    id: `lesson_${digest([id, stall.signature]).slice(0, 8)}`,
    task_id: id,
    title: short(task.title),
    symptom: short(stall.failure),
    remedy: remedy && short(remedy),
    files: files.slice(0, MOST_FILES),
    signature: stall.signature,
    at: new Date().toISOString(),
  };
  const others = store.lessons().filter((each) => each.id !== lesson.id);
  store.putFile(LESSONS_FILE, JSON.stringify([lesson, ...others].slice(0, MOST_LESSONS)));
}

export const learn: Effect<'task'> = async (run) => {
  const tools = await toolsOf(run);
  await keepLesson(run, tools).catch((error: unknown) =>
    tools.resources.note(`No lesson was kept: ${messageOf(error)}`),
  );
  return { type: 'learned' };
};
