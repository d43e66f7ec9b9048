import type { JSX } from 'preact';

export type Tone = 'good' | 'busy' | 'bad' | 'warn' | 'idle' | 'off';

const TONES: Record<Tone, string[]> = {
  good: ['completed', 'pass', 'passed', 'drained'],
  busy: ['running', 'in_progress', 'assembling', 'gating', 'landing', 'bisecting'],
  bad: ['failed', 'blocked', 'errored', 'blocker', 'error'],
  warn: ['unmerged', 'warn', 'escalate', 'stopped'],
  off: ['cancelled', 'abandoned'],
  idle: [],
};

/** Each tone has a shape of its own, so that no status is told by colour alone. */
const SHAPES: Record<Tone, string> = {
  good: 'M3 8.5l3.2 3.2L13 4.8',
  busy: 'M5 3.2v9.6L12.6 8z',
  bad: 'M4 4l8 8M12 4l-8 8',
  warn: 'M8 3v6M8 12.6v.4',
  idle: 'M8 3.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9z',
  off: 'M3.5 8h9',
};

export const toneOf = (status: string): Tone =>
  (Object.keys(TONES) as Tone[]).find((tone) => TONES[tone].includes(status)) ?? 'idle';

/** Turns an identifier such as `halted.no_changes` into words. */
export const spoken = (name: string): string =>
  name
    .replaceAll('_', ' ')
    .replaceAll('.', ': ')
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/** A state without its group, as words. */
export const stateInWords = (state: string): string => spoken(state.split('.').at(-1) ?? state);

export function Icon({ tone }: { tone: Tone }): JSX.Element {
  return (
    <svg class={`icon ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[tone]} />
    </svg>
  );
}

export function Status({ of, label = spoken(of) }: { of: string; label?: string }): JSX.Element {
  return (
    <span class={`status ${toneOf(of)}`}>
      <Icon tone={toneOf(of)} />
      {label}
    </span>
  );
}
