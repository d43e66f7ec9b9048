import { RE2JS } from 're2js';
import { messageOf, Refusal } from '../system/errors.js';

const MAX_LENGTH = 4096;

export interface Pattern {
  test(text: string): boolean;
}

/** Compiles a hint's pattern. `^` and `$` match at each line, whatever its ending, and matching takes linear time. */
export function compilePattern(pattern: string): Pattern {
  if (pattern.length > MAX_LENGTH) {
    throw new Refusal('bad_hint', `A pattern is longer than ${MAX_LENGTH} characters.`, 'Use a [shell:] hint.');
  }
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(pattern, RE2JS.MULTILINE);
  } catch (error) {
    throw new Refusal(
      'bad_hint',
      `The pattern "${pattern}" is not valid: ${messageOf(error)}.`,
      'Put \\ before a literal ( ) [ ] * + or ?. Look-around and back-references are not supported.',
    );
  }
  // A pattern with `\r` in it is about line endings, so it sees them unchanged.
  const keepsEndings = /(?<!\\)\\r/.test(pattern);
  return { test: (text) => compiled.test(keepsEndings ? text : text.replaceAll('\r\n', '\n')) };
}
