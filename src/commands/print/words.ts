import type { Cost, Damaged, Move } from '../../operations/views/parts.js';

type Part = string | false | 0 | null | undefined;

/** Joins the parts that are there. */
export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');
export const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');

export const indent = (text: string, by = 2): string => text.trimEnd().replace(/^(?=.)/gm, ' '.repeat(by));
export const section = (title: string, body: Part): string => (body ? `${title}:\n${indent(body)}` : '');
export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;
export const short = (commit: string | null): string => commit?.slice(0, 10) ?? 'an unknown commit';

export function lastLines(text: string, most: number): string {
  const all = text.trimEnd().split('\n');
  return (all.length > most ? ['…', ...all.slice(-most)] : all).join('\n');
}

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

export function duration(ms: number | null): string {
  if (ms === null) return '-';
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds < 10 ? (ms / 1000).toFixed(1) : seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m${seconds % 60}s` : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export function costText(cost: Cost | null): string {
  if (!cost || cost.calls === 0) return '-';
  if (cost.known_usd === null) return 'unknown';
  return (
    dollars(cost.known_usd) +
    (cost.unpriced_calls > 0 ? ` + ${count(cost.unpriced_calls, 'call')} of unknown cost` : '')
  );
}

/** Moves that only a tool can make are left out. */
export function nextText(next: Move[]): string {
  const worded = next.flatMap(({ command, tool, who, why }) =>
    command ? `${command}\n${indent(why, 4)}` : tool ? [] : `The ${who} must move: ${why}`,
  );
  return section('Next', worded.join('\n'));
}

export const damagedText = (damaged: Damaged): string => lines(...damaged.map(({ message }) => `! ${message}`));
export const moreText = (cursor: string | null): Part => cursor && `There are more: add --cursor ${cursor}`;
