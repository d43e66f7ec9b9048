import { Refusal } from '../system/errors.js';
import { bracketed } from './brackets.js';
import { readCriteria, type PlacedCriterion } from './criteria.js';
import { parseHint } from './hints.js';
import { rawLines } from './markdown.js';
import { readOutline } from './parse.js';

function hintsOf(source: string, taskName: string, criterionId: string): PlacedCriterion['hints'] {
  const task = readOutline(source, []).tasks.find(({ name }) => name === taskName);
  return readCriteria(task?.criteria ?? [], []).criteria.find(({ id }) => id === criterionId)?.hints ?? [];
}

export const hasHint = (source: string, taskName: string, criterionId: string, hintSource: string): boolean =>
  hintsOf(source, taskName, criterionId).some(({ hint }) => hint.source === hintSource);

/** Swaps one hint of one criterion for another. No other byte of the file changes. */
export function replaceHint(
  source: string,
  taskName: string,
  criterionId: string,
  oldHintSource: string,
  newHintSource: string,
): string {
  parseHint(newHintSource);
  const found = hintsOf(source, taskName, criterionId).find(({ hint }) => hint.source === oldHintSource);
  if (!found) {
    const message = `Criterion ${criterionId} of task "${taskName}" has no hint [${oldHintSource}].`;
    throw new Refusal('hint_not_found', message, 'The plan has changed since it ran: run it again first.');
  }
  const lines = rawLines(source);
  const line = lines[found.line - 1]!;
  lines[found.line - 1] = line.slice(0, found.bracket.start) + bracketed(newHintSource) + line.slice(found.bracket.end);
  return lines.join('');
}
