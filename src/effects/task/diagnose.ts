import { readAttempt } from '../../store/attempts.js';
import { messageOf } from '../../system/errors.js';
import { readText } from '../../system/files.js';
import { clip, plain } from '../../system/text.js';
import { describeCriterion, failuresOf, specOf } from '../../work/agent/prompt.js';
import { askModel } from '../../work/judge/ask-model.js';
import type { Effect } from '../runtime.js';
import { attemptFile, folderOfAttempt } from './shared/attempts.js';
import { assertWithinBudget } from './shared/budget.js';
import { toolsOf } from './shared/tools.js';

/** A diagnosis is only advice, so whatever goes wrong with it leaves the stall as it was. */
export const diagnose: Effect<'task'> = async (run) => {
  const { context } = run;
  const { task, resources } = await toolsOf(run);
  const none = (why: string): { type: 'diagnosed'; diagnosis: null } => {
    if (!run.signal.aborted) resources.note(`There is no diagnosis: ${resources.redactor()(why)}`);
    return { type: 'diagnosed', diagnosis: null };
  };
  try {
    const { diagnosisQuestion } = await import('../../agents/questions/diagnosis.js');
    assertWithinBudget(run, task.setup);
    const evidence = {
      spec: specOf(task),
      criteria: task.criteria.map(describeCriterion),
      failures: failuresOf(context),
      lastPrompt: clip(readText(attemptFile(run, 'prompt.md')) ?? '', 20_000),
      coderSaid: readAttempt(folderOfAttempt(run)).said ?? '',
    };
    const start = context.work.start ?? '';
    const commit = context.work.saved?.commit ?? start;
    const reply = await askModel(resources, {
      name: 'diagnosis',
      role: 'diagnosis',
      commit,
      start,
      question: (given) => diagnosisQuestion({ ...given, ...evidence }),
    });
    if (!('answer' in reply)) return none('failure' in reply ? reply.failure : 'The judge is over its usage limit.');
    const clean = (text: string): string => clip(resources.redactor()(plain(text)), 3000);
    const { cause, explanation, guidance } = reply.answer;
    resources.log([`diagnosis (${cause}): ${clean(explanation)}`]);
    return { type: 'diagnosed', diagnosis: { cause, explanation: clean(explanation), guidance: clean(guidance) } };
  } catch (error) {
    return none(messageOf(error));
  }
};
