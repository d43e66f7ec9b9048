import type { Move } from '../../../machines/moves.js';
import type { Damaged } from '../../operations/views/parts.js';

export { costText, count, dollars, duration } from '../../operations/amounts.js';

type Part = string | false | 0 | null | undefined;

/** Joins the parts that are there. */
export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');
export const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');

export const indent = (text: string, by = 2): string => text.trimEnd().replace(/^(?=.)/gm, ' '.repeat(by));
export const section = (title: string, body: Part): string => (body ? `${title}:\n${indent(body)}` : '');
export const short = (commit: string | null): string => commit?.slice(0, 10) ?? 'an unknown commit';

export const countsText = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .map(([name, number]) => `${number} ${name}`)
    .join(', ');

export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** An orchestrator's moves that only a tool can make are left out. */
export function nextText(next: Move[]): string {
  const worded = next.flatMap(({ command, tool, who, why }) =>
    command ? `${command}\n${indent(why, 4)}` : tool && who !== 'worker' ? [] : `The ${who} must move: ${why}`,
  );
  return section('Next', worded.join('\n'));
}

export const damagedText = (damaged: Damaged): string => lines(...damaged.map(({ message }) => `! ${message}`));
export const moreText = (cursor: string | null): Part => cursor && `There are more: add --cursor ${cursor}`;
