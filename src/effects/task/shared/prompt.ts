import { lastJudgement } from '../../../../machines/task/context.js';
import { testCommandOf } from '../../../store/blobs.js';
import type { Lesson } from '../../../store/lessons.js';
import { messageOf } from '../../../system/errors.js';
import { matchLessons } from '../../../work/agent/match-lessons.js';
import { coderPrompt, describeCriterion, failuresOf, specOf } from '../../../work/agent/prompt.js';
import type { EffectRun } from '../../runtime.js';
import type { TaskTools } from './tools.js';

/** What the worker of this attempt is told. */
export function promptOf(run: EffectRun<'task'>, tools: TaskTools): string {
  const { task } = tools;
  const intro = task.plan ? run.runtime.engine.store.blob('plan', task.plan.blob).plan.intro : '';
  return coderPrompt(task, run.context, { intro, test: testCommandOf(task), lessons: lessonsFor(run, tools) });
}

/** Lessons are only advice, so trouble with them stops no task. */
function lessonsFor({ runtime, context }: EffectRun<'task'>, { task, resources }: TaskTools): Lesson[] {
  try {
    const lessons = runtime.engine.store.lessons();
    if (lessons.length === 0) return [];
    const text = [failuresOf(context), ...task.criteria.map(describeCriterion), specOf(task)].join('\n');
    return matchLessons(lessons, { text, signature: lastJudgement(context)?.signature ?? null });
  } catch (error) {
    resources.note(`No lessons were given: ${messageOf(error)}`);
    return [];
  }
}
