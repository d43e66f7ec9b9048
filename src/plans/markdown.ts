import MarkdownIt from 'markdown-it';

export interface Line {
  /** From 1. */
  number: number;
  text: string;
  /** In a code fence or an HTML comment, where nothing is structure. */
  literal: 'fence' | 'comment' | null;
}

export const BULLET = /^(\s*)(?:[-*+•]|\d{1,9}[.)])(?:\s+|(?=\[))(\[[ xX]?\](?!\()\s*)?/;

// Only blocks are parsed: hints and descriptions are taken from the source, as typed.
// A quoted line is never structure, and the rule for quotes can take quadratic time.
const markdown = new MarkdownIt({ html: true }).disable([
  'inline',
  'text_join',
  'reference',
  'lheading',
  'table',
  'blockquote',
]);

/** Splits a text after each line ending, so that joining the parts gives back the same bytes. */
export function rawLines(source: string): string[] {
  return source.split(/(?<=\n|\r(?!\n))/);
}

export function splitLines(source: string): string[] {
  return source.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
}

/** Marks the literal lines. `unclosed` is the line of a block that swallows the rest of the file. */
export function markLines(texts: string[]): { lines: Line[]; unclosed: number | null } {
  const lines = texts.map((text, index): Line => ({ number: index + 1, text, literal: null }));
  // Comments are the only HTML that counts: a description that starts with `<pre>` must not hide later fences.
  const tokens = markdown.parse(`${texts.join('\n').replaceAll(/<(?!!--)/g, 'x')}\n\nend`, {});
  for (const { type, map } of tokens) {
    if (!map || (type !== 'fence' && type !== 'html_block')) continue;
    for (const line of lines.slice(...map)) line.literal = type === 'fence' ? 'fence' : 'comment';
  }
  // The word "end" was added after the last line. If it is not a paragraph of its own, a block was never closed.
  const last = tokens.findLast(({ level, map }) => level === 0 && map)!;
  return { lines, unclosed: last.type === 'paragraph_open' ? null : last.map![0] + 1 };
}

export function headingOf({ text, literal }: Line): { level: number; text: string } | null {
  const marks = literal ? null : /^ {0,3}(#{1,6})(?!#)/.exec(text);
  if (!marks) return null;
  const rest = text.slice(marks[0].length);
  // Without its space it is no heading in Markdown, but `##Task:` can mean only one thing.
  if (!/^(?:\s|$|task:|description\b|acceptance\b|requirements\b)/i.test(rest)) return null;
  return { level: marks[1]!.length, text: rest.trim().replace(/\s#+$/, '').trim() };
}

export const isBlank = ({ text }: Line): boolean => text.trim() === '';

export function trimBlank(lines: Line[]): Line[] {
  const isText = (line: Line): boolean => !isBlank(line);
  return lines.slice(lines.findIndex(isText), lines.findLastIndex(isText) + 1);
}

/** The text of an intro or a description. Ticks and trailing spaces are dropped, so that they do not reopen a finished task. */
export function proseOf(lines: Line[]): string {
  const kept = trimBlank(lines);
  const untick = (text: string): string => text.replace(BULLET, (marker) => marker.replace(/\[x\]/i, '[ ]'));
  return unwrapVerbatim(kept) ?? kept.map(({ text, literal }) => (literal ? text : untick(text).trimEnd())).join('\n');
}

/** A fence that holds any text exactly. What a text file cannot hold, such as a carriage return, goes in as JSON. */
export function wrapVerbatim(text: string): string {
  const needsJson = /[\r\0\p{Surrogate}]/u.test(text);
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return needsJson ? `${fence}verbatim json\n${JSON.stringify(text)}\n${fence}` : `${fence}verbatim\n${text}\n${fence}`;
}

function unwrapVerbatim(lines: Line[]): string | null {
  const [, fence, json] = /^(`{3,})verbatim( json)?\s*$/.exec(lines[0]?.text ?? '') ?? [];
  if (!fence || lines.length < 2 || lines.at(-1)?.text.trim() !== fence) return null;
  const inner = lines.slice(1, -1).map(({ text }) => text);
  if (inner.some((text) => text.includes(fence))) return null;
  return json ? jsonString(inner.join('\n')) : inner.join('\n');
}

/** The value of a JSON string literal, or null if the text is none. */
export function jsonString(text: string): string | null {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'string' ? value : null;
  } catch {
    return null;
  }
}
