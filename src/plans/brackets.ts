import { HINT_KINDS, STRUCTURAL_KINDS } from './hints.js';
import { jsonString } from './markdown.js';

/** One bracketed hint. `start` and `end` are offsets in its line, and take in the brackets. */
export interface Bracket {
  source: string;
  start: number;
  end: number;
}

export interface LineHints {
  /** The hints that end the line. */
  brackets: Bracket[];
  /** Set when something that is meant as a hint cannot be taken as one. */
  flaw: string | null;
}

const MAX_OPENERS = 50;
const KNOWN = [...HINT_KINDS, ...STRUCTURAL_KINDS, 'proves'].join('|');
const KNOWN_OPENER = String.raw`\[ ?"?(?:(?:${KNOWN}) ?:(?!//)|manual ?\](?!\())`;
// Also matches unknown kinds at the end of a line, so that a misspelt hint is an error instead of being ignored.
// `[once]` is not among the known ones, so in the middle of a sentence it is only text.
const OPENER = String.raw`${KNOWN_OPENER}|\[ ?once ?\]|\[ ?[a-z][\w-]{0,30} ?:(?!//)|\[(?:${KNOWN}) |\["(?:\s|\\[a-z])*(?:${KNOWN})(?:\s|\\[a-z]|:|"\])`;
const STARTS_KNOWN = new RegExp(KNOWN_OPENER, 'iy');
const HAS_KNOWN = new RegExp(KNOWN_OPENER, 'i');
const BOUNDARY = new RegExp(String.raw`[\s.,;]*(?:$|${OPENER})`, 'iy');
const CODE_SPAN_OR_OPENER = String.raw`(?<!\x60)(\x60{1,3})[^\x60]+\1|${OPENER}`;
const QUOTED = /\[("(?:[^"\\]|\\.){1,100000}")\]/sy;

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** The offset after the `]` that closes the hint at `start`, or null. Commands and patterns hold brackets of their own. */
function closeOf(line: string, start: number): number | null {
  const head = line.slice(start, start + 12);
  const quotes = /^\[ ?shell/i.test(head) ? `'"` : /^\[ ?http/i.test(head) ? '"' : '';
  let inPattern = /^\[ ?(?:no-)?grep/i.test(head);
  let quote = '';
  let depth = 0;
  let firstBoundary = null;
  for (let at = start, escaped = false; at < line.length; at++) {
    const char = line[at]!;
    const atBoundary = char === ']' && matchAt(BOUNDARY, line, at + 1) !== null;
    if (atBoundary) firstBoundary ??= at + 1;
    if (inPattern && line.startsWith(' in ', at)) inPattern = false;
    if (escaped) escaped = false;
    else if (char === '\\' && quote !== "'") escaped = true;
    else if (quote) quote = char === quote ? '' : quote;
    else if (quotes.includes(char)) quote = char;
    else if (char === '[') depth++;
    else if (char === ']' && depth > 1) depth--;
    else if (char === ']' && (atBoundary || !inPattern)) return at + 1;
  }
  return firstBoundary;
}

function bracketAt(line: string, start: number): Bracket | null {
  const quoted = matchAt(QUOTED, line, start);
  const source = quoted && jsonString(quoted[1]!);
  if (quoted && source !== null) return { source, start, end: start + quoted[0].length };
  const end = closeOf(line, start);
  return end === null ? null : { source: line.slice(start + 1, end - 1), start, end };
}

/** Finds the hints that end a line. One that is mentioned in a code span is text. */
export function findHints(line: string): LineHints {
  const scanner = new RegExp(CODE_SPAN_OR_OPENER, 'gi');
  let brackets: Bracket[] = [];
  let openers = 0;
  for (let match = scanner.exec(line); match; match = scanner.exec(line)) {
    if (match[1]) continue;
    if (++openers > MAX_OPENERS) return { brackets: [], flaw: `The line has more than ${MAX_OPENERS} hints.` };
    const bracket = bracketAt(line, match.index);
    if (bracket && matchAt(BOUNDARY, line, bracket.end)) {
      brackets.push(bracket);
      scanner.lastIndex = bracket.end;
    } else if (matchAt(STARTS_KNOWN, line, match.index) || brackets.some((b) => matchAt(STARTS_KNOWN, line, b.start))) {
      return { brackets: [], flaw: bracket ? 'Text follows a hint.' : 'A hint has no closing bracket.' };
    } else {
      brackets = [];
    }
  }
  return { brackets, flaw: null };
}

export function mentionsHint(text: string): boolean {
  return HAS_KNOWN.test(text);
}

/** Writes a hint in brackets. If the parser would not read it back unchanged, it is written as a JSON string. */
export function bracketed(source: string): string {
  const plain = `[${source}]`;
  const { brackets } = findHints(`${plain} [manual]`);
  const survives = brackets.length === 2 && brackets[0]?.source === source && !/[\r\n\p{Surrogate}]/u.test(source);
  return survives ? plain : `[${JSON.stringify(source)}]`;
}
