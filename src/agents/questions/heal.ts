import { z } from 'zod';
import { ask, quote, type Question, type Subject } from './question.js';

/** A replacement for the hint, or the reason why there is none. */
export type HealAnswer = { pattern: string; path: string } | { none: string };

const line = z.string().regex(/^[^\r\n]*$/);

export function healQuestion(
  subject: Subject & { criterion: string; hint: string; changedFiles: string[] },
): Question<HealAnswer> {
  const { nonce } = subject;
  return ask(subject, {
    instructions: `A criterion of a task is checked by a hint: a search for a pattern in a file. The search fails. \
Decide whether the work meets the criterion and the hint merely looks for the wrong name or in \
the wrong place.

If so, give a replacement and leave "none" empty. \
"pattern" is a regular expression (RE2 syntax, one line) that matches the code which meets the criterion, \
and did not match before the work. "path" is the changed file that holds that code, relative to the repository. \
A comment is no evidence. For a no-grep hint it is the other way round: \
the pattern matched what the work had to remove, and matches no more.

If the work does not meet the criterion, or you cannot tell, give the reason in "none" and leave "pattern" and "path" empty.`,
    material: [
      quote('criterion', subject.criterion, nonce),
      quote('hint', subject.hint, nonce),
      quote('changed-files', subject.changedFiles.join('\n'), nonce),
    ],
    // One flat object, since strict structured output allows no union at the top.
    fields: { pattern: line.default(''), path: line.default(''), none: z.string().trim().default('') },
    accept({ pattern, path, none }) {
      if (none) return pattern || path ? null : { none };
      return pattern.trim() && path.trim() ? { pattern, path } : null;
    },
  });
}
