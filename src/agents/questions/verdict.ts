import { z } from 'zod';
import type { Phase } from '../../../machines/schemas.js';
import { ask, numbered, quote, sentence, type Question, type Subject } from './question.js';

const verdict = z.enum(['pass', 'warn', 'blocker', 'unchecked']);

export interface VerdictAnswer {
  /** One for each criterion, in the order asked. */
  criteria: { verdict: z.infer<typeof verdict>; justification: string }[];
}

const OPENING = {
  pre: 'Review a task before any code is written for it. Judge whether the task, done as written, would meet each criterion.',
  post: 'Review the work that a coding agent did for a task. The repository holds the result. Judge whether the work meets each criterion.',
};

export function verdictQuestion(subject: Subject & { phase: Phase; criteria: string[] }): Question<VerdictAnswer> {
  const count = subject.criteria.length;
  return ask(subject, {
    instructions: `${OPENING[subject.phase]}

Give exactly ${count} ${count === 1 ? 'entry' : 'entries'} in "criteria", one for each criterion, in order, \
each with its number, a short justification that names the evidence, and a verdict:
- pass: you saw that it is met.
- warn: it is doubtful or partly met, and a person should decide.
- blocker: you saw that it is not met. Say what must change.
- unchecked: you could not tell by reading. Never guess a pass.`,
    material: [quote('criteria', numbered(subject.criteria), subject.nonce)],
    fields: { criteria: z.array(z.object({ number: z.number(), justification: sentence, verdict })) },
    accept: ({ criteria }) =>
      criteria.length === count && criteria.every((entry, index) => entry.number === index + 1)
        ? { criteria: criteria.map(({ number, ...entry }) => entry) }
        : null,
  });
}
