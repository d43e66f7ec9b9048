// Counts, times and money in words, alike in the terminal and the browser.
import type { Cost } from './views/parts.js';

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;

export function tally(statuses: string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const status of statuses) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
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

export const isoTime = (at: number): string => new Date(at).toISOString();
