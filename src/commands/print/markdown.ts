import { fenced, longestTicks } from '../../system/text.js';

/** One line of someone's text, in which nothing is markup. An underscore inside a word never is. */
export const inline = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*[\]<>|~&#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&');

export function codeSpan(text: string): string {
  const ticks = '`'.repeat(longestTicks(text) + 1);
  const pad = ticks.length > 1 ? ' ' : '';
  return ticks + pad + text.replace(/\s+/g, ' ') + pad + ticks;
}

export const block = (text: string): string => text.trim() && fenced(text);

export const heading = (title: string, body: string): string => body && `## ${title}\n\n${body}`;
export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

/** Padded, so that it reads in a terminal too. Nothing at all when it has no rows. */
export function grid(head: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const widths = head.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), Math.max(3, title.length)),
  );
  return [head, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`)
    .join('\n');
}
