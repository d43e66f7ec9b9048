import { z } from 'zod';
import { ask, numbered, quote, sentence, type Question, type Subject } from './question.js';

const cause = z.enum(['code', 'hint', 'spec']);

export interface DiagnosisAnswer {
  cause: z.infer<typeof cause>;
  explanation: string;
  guidance: string;
}

export function diagnosisQuestion(
  subject: Subject & { criteria: string[]; failures: string; lastPrompt: string; coderSaid: string },
): Question<DiagnosisAnswer> {
  const { nonce } = subject;
  return ask(subject, {
    instructions: `A coding agent's work on a task keeps failing its checks. Find out why, and name one cause:
- code: the task and its checks are sound, and the work is wrong or incomplete.
- hint: the work meets the criterion, but the check in brackets after it looks for the wrong thing.
- spec: the task is ambiguous, contradicts itself or cannot be done as written.

In "explanation", give the evidence. \
In "guidance", say what to do next: for code, instructions that the agent can act on; otherwise, \
the correction that a person should make. Never advise weakening a test.`,
    material: [
      quote('criteria', numbered(subject.criteria), nonce),
      quote('failures', subject.failures, nonce),
      quote('last-prompt', subject.lastPrompt, nonce),
      quote('agent-said', subject.coderSaid, nonce),
    ],
    fields: { explanation: sentence, cause, guidance: sentence },
    accept: (answer) => answer,
  });
}
