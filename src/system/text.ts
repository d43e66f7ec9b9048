/* eslint-disable no-control-regex */
import { stripVTControlCharacters } from 'node:util';

// Node leaves part of a window title or link behind when it holds a space.
const TITLE_OR_LINK = /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text that is safe to print: no terminal escapes, and no control characters but newline and tab. */
export function plain(text: string): string {
  return stripVTControlCharacters(text.replace(TITLE_OR_LINK, '')).replace(CONTROL, '');
}

/** The end of a text. The note on what was cut counts towards `maxChars`. */
export function tail(text: string, maxChars: number): string {
  return cut(text, maxChars, 0);
}

/** The start and the end of a text. The note on what was cut counts towards `maxChars`. */
export function clip(text: string, maxChars: number): string {
  return cut(text, maxChars, 0.5);
}

function cut(text: string, maxChars: number, headShare: number): string {
  if (text.length <= maxChars) return text;
  const note = (count: number): string => `${headShare > 0 ? '\n' : ''}[… ${count} characters cut …]\n`;
  const room = maxChars - note(text.length).length;
  if (room < 0) return '…'.slice(0, Math.max(0, maxChars));
  const headLength = Math.floor(room * headShare);
  // Half of a surrogate pair is not valid text.
  const head = text.slice(0, headLength).replace(/[\ud800-\udbff]$/, '');
  const end = text.slice(text.length - (room - headLength)).replace(/^[\udc00-\udfff]/, '');
  return head + note(text.length - head.length - end.length) + end;
}

export const longestTicks = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);

/** A Markdown code block that nothing in the text can close. */
export function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(3, longestTicks(text) + 1));
  return `${fence}\n${text.trim()}\n${fence}`;
}

export { shellQuote } from '../../machines/moves.js';

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
