import { createHash } from 'node:crypto';

/** Numbers between 0 and 1, the same for the same seed. */
export function seeded(seed) {
  let count = 0;
  return () => (createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() + 0.5) / 2 ** 32;
}

/** A coder's time in seconds: log-normal, since most tasks are short and a few are long. */
export function duration(random, { median, sigma = 0.9, most = 6 }) {
  const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  return Number(Math.min(most, median * Math.exp(sigma * normal)).toFixed(2));
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const seconds = (value) => `${value.toFixed(1)} s`;
export const milliseconds = (value) => `${(value * 1000).toFixed(value < 0.01 ? 1 : 0)} ms`;

export function report(name, figure, { most, least, unit = 'x' } = {}) {
  const shown = (value) => `${Number(value.toFixed(2))}${unit}`;
  const met = figure <= (most ?? Infinity) && figure >= (least ?? 0);
  const goal = most === undefined ? least && `at least ${shown(least)}` : `at most ${shown(most)}`;
  console.log(`${shown(figure).padStart(9)}  ${name}${goal ? ` (${goal}: ${met ? 'met' : 'MISSED'})` : ''}`);
}
