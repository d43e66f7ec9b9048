// A parser that takes quadratic time on some run of characters needs minutes for these inputs, and is interrupted.
import { runInNewContext } from 'node:vm';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { agentFor } from '../../src/agents/index.js';
import { HINT_KINDS, parseHint } from '../../src/plans/hints.js';
import { parsePlan } from '../../src/plans/parse.js';
import { Refusal } from '../../src/system/errors.js';

const ends = <T>(parse: () => T): T => runInNewContext('parse()', { parse }, { timeout: 20_000 });
const SEED = { seed: 1, endOnFailure: true };

/** A few pieces, repeated up to a length, and then one that spoils the match. */
function runs(pieces: string[], length: number) {
  const piece = fc.constantFrom(...pieces);
  return fc
    .tuple(fc.array(piece, { minLength: 1, maxLength: 3 }), piece)
    .map(([unit, last]) => ({ unit: unit.join(''), last }))
    .map(({ unit, last }) => ({ text: () => unit.repeat(length / unit.length) + last, unit, last }));
}

test('a plan with a long run of anything is read', () => {
  const places = [
    '',
    '## Task: b',
    '**Frozen**: ',
    '**Depends-on**: ',
    '### Acceptance Criteria\n- [ ] ',
    '### Requirements\n- ',
  ];
  const pieces = [...' \t\n[]`"\'\\#-*>:{(,_<a', '[shell: ', '[grep: ', ' in ', '- [ ] ', '<!--', '```', '—'];
  const property = fc.property(fc.constantFrom(...places), runs(pieces, 150_000), (place, { text }) => {
    const { plan, problems } = ends(() => parsePlan(`## Task: a — A\n${place}${text()}`));
    expect(plan.tasks.length + problems.length).toBeGreaterThan(0);
  });
  fc.assert(property, { ...SEED, numRuns: 40 * Number(process.env.FUZZ_TIMES ?? 1) });
});

test('a hint with a long run of anything is read or refused', () => {
  const pieces = [...' \t"\\([{*?a/.1', ' in ', ' timeout:', ' -> ', 'GET ', ' contains ', '(?i)', '{999}'];
  const long = fc.oneof(runs(pieces, 4000), runs(pieces, 65_000), runs(pieces, 1_000_000));
  const property = fc.property(fc.constantFrom(...HINT_KINDS), long, fc.constantFrom('', ' in a'), (kind, run, end) => {
    try {
      return ends(() => parseHint(`${kind}: ${run.text()}${end}`)).kind === kind;
    } catch (error) {
      return error instanceof Refusal;
    }
  });
  fc.assert(property, { ...SEED, numRuns: 100 * Number(process.env.FUZZ_TIMES ?? 1) });
});

const FAILURES = {
  claude: (text: string) => ({ type: 'result', is_error: true, result: text }),
  codex: (message: string) => ({ type: 'turn.failed', error: { message } }),
  gemini: (message: string) => ({ type: 'result', status: 'error', error: { message } }),
  opencode: (message: string) => ({ type: 'error', error: { name: 'APIError', data: { message } } }),
};

test.each(Object.entries(FAILURES))('a long line from %s is read, and is no success', (name, failure) => {
  const agent = name as keyof typeof FAILURES;
  const pieces = [
    ...' \n\t{["\\1a',
    '\u001b[',
    '\u001b]',
    'usage limit ',
    'try again in ',
    '1h ',
    'resets ',
    'status ',
  ];
  const property = fc.property(runs(pieces, 500_000), ({ text }) => {
    const settings = { role: 'coder', settings: { agent }, executable: agent, model: null } as const;
    const reader = agentFor(agent).reader({ ...settings, cwd: '/work', scratch: '/scratch', env: {} });
    const { ending } = ends(() => {
      reader.read('stderr', text());
      reader.read('stdout', `{"a":${text()}`);
      reader.read('stdout', JSON.stringify(failure(text())));
      return reader.finish({ code: 1, durationMs: 1, now: 0 });
    });
    expect(ending.kind).not.toBe('finished');
  });
  fc.assert(property, { ...SEED, numRuns: 15 * Number(process.env.FUZZ_TIMES ?? 1) });
});
