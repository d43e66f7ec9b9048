import type { Hint } from '../../machines/schemas.js';
import { Refusal } from '../system/errors.js';
import { findHints, mentionsHint, type Bracket } from './brackets.js';
import { parseHint, splitHint } from './hints.js';
import { BULLET, headingOf, isBlank, type Line } from './markdown.js';
import { error, type Problem } from './plan.js';

/** A criterion with the places of its parts in the file. */
export interface PlacedCriterion {
  id: string;
  text: string;
  line: number;
  hints: { hint: Hint; line: number; bracket: Bracket }[];
  proves: string[];
  once: boolean;
  /** True when it has no hint, not even a malformed one, so that a model must decide it. */
  needsJudge: boolean;
}

const RULE = /^ {0,3}[-*_][-*_ ]{2,}$/;
const HINT_REMEDY =
  'End the line with its hints, each in brackets and outside backticks. To only mention one, add a real hint after it.';

/** Groups the lines by criterion. A wrapped line or a plain sub-bullet belongs to the criterion above it. */
function group(lines: Line[]): { items: Line[][]; notes: Line[] } {
  const items: Line[][] = [];
  const notes: Line[] = [];
  let openIndent: number | null = null;
  let afterBlank = false;
  for (const line of lines) {
    if (line.literal === 'comment' || (!line.literal && RULE.test(line.text))) continue;
    const bullet = line.literal ? null : BULLET.exec(line.text);
    const indent = line.text.length - line.text.trimStart().length;
    if (bullet && (bullet[2] || openIndent === null || indent <= openIndent + 1)) {
      items.push([line]);
      openIndent = indent;
    } else if (openIndent !== null && !headingOf(line) && (isBlank(line) || !afterBlank || indent > openIndent)) {
      items.at(-1)!.push(line);
    } else {
      notes.push(line);
      openIndent = null;
    }
    afterBlank = isBlank(line);
  }
  return { items, notes };
}

function addHint(criterion: PlacedCriterion, bracket: Bracket, line: number, problems: Problem[]): void {
  const { kind, payload } = splitHint(bracket.source);
  if (kind === 'proves') {
    for (const id of payload.split(',')) criterion.proves.push(id.trim());
    return;
  }
  if (kind === 'once') {
    criterion.once = true;
    if (payload !== '') problems.push(error(line, '[once] takes no value.', 'Write [once] after the hints.'));
    return;
  }
  criterion.needsJudge = false;
  try {
    criterion.hints.push({ hint: parseHint(bracket.source), line, bracket });
  } catch (cause) {
    if (!(cause instanceof Refusal)) throw cause;
    problems.push(error(line, cause.message, cause.hint));
  }
}

function readCriterion(lines: Line[], id: string, problems: Problem[]): PlacedCriterion {
  const criterion: PlacedCriterion = {
    id,
    text: '',
    line: lines[0]!.number,
    hints: [],
    proves: [],
    once: false,
    needsJudge: true,
  };
  const reject = (line: number, message: string, remedy: string): void => {
    criterion.needsJudge = false;
    problems.push(error(line, message, remedy));
  };
  const texts = lines.map(({ text, number, literal }, index) => {
    if (literal) return text;
    const { brackets, flaw } = findHints(text);
    if (flaw) reject(number, flaw, HINT_REMEDY);
    for (const bracket of brackets) addHint(criterion, bracket, number, problems);
    return text.slice(index === 0 ? BULLET.exec(text)![0].length : 0, brackets[0]?.start).trim();
  });
  criterion.text = texts.join('\n').trim() || criterion.hints.map(({ hint }) => hint.source).join(', ');
  if (criterion.needsJudge && mentionsHint(criterion.text)) {
    reject(criterion.line, 'The only hint is inside backticks, so it would not run.', HINT_REMEDY);
  } else if (criterion.needsJudge && criterion.text === '') {
    reject(criterion.line, 'The criterion is empty.', 'Say what must hold, or remove the line.');
  }
  return criterion;
}

/** Reads the lines under "Acceptance Criteria". `notes` are the prose among them. */
export function readCriteria(lines: Line[], problems: Problem[]): { criteria: PlacedCriterion[]; notes: Line[] } {
  const { items, notes } = group(lines);
  for (const { text, number, literal } of notes) {
    if (literal || !mentionsHint(text) || findHints(text).brackets.length === 0) continue;
    problems.push(error(number, 'This hint belongs to no criterion.', 'Start the line with "- [ ] ".'));
  }
  return { criteria: items.map((item, index) => readCriterion(item, `c${index + 1}`, problems)), notes };
}
