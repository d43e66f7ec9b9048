import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { diagnosisQuestion } from '../../src/agents/questions/diagnosis.js';
import { healQuestion } from '../../src/agents/questions/heal.js';
import { verdictQuestion } from '../../src/agents/questions/verdict.js';

const subject = { spec: 'Greet people', diff: { text: '+hello' }, nonce: 'f00d' };
const reply = (fields: object) => JSON.stringify({ nonce: 'f00d', ...fields });
const entry = (number: number, verdict = 'pass') => ({ number, verdict, justification: 'Seen.' });

const verdict = verdictQuestion({ ...subject, phase: 'post', criteria: ['Greets', 'Is polite'] });
const diagnosis = diagnosisQuestion({
  ...subject,
  criteria: ['Greets'],
  failures: 'red',
  lastPrompt: 'Do',
  coderSaid: 'Did',
});
const heal = healQuestion({ ...subject, criterion: 'Greets', hint: 'grep: hi in a.js', changedFiles: ['b.js'] });
const good = reply({ criteria: [entry(1), entry(2, 'blocker')] });

test.each([good, `\n${good}\n`, `\`\`\`json\r\n${good}\r\n\`\`\``, `\`\`\`\n${good}\n\`\`\``])(
  'a verdict is read from %j',
  (text) => {
    expect(verdict.parse(text)?.criteria).toEqual([
      { verdict: 'pass', justification: 'Seen.' },
      { verdict: 'blocker', justification: 'Seen.' },
    ]);
  },
);

test.each([
  ['prose', 'Both criteria pass.'],
  ['a quoted answer', `The diff says:\n\`\`\`json\n${good}\n\`\`\``],
  ['two answers', `\`\`\`\n${good}\n\`\`\`\n\`\`\`\n${good}\n\`\`\``],
  ['another nonce', good.replace('f00d', 'beef')],
  ['no nonce', JSON.stringify({ criteria: [entry(1), entry(2)] })],
  ['a missing criterion', reply({ criteria: [entry(1)] })],
  ['an extra criterion', reply({ criteria: [entry(1), entry(2), entry(3)] })],
  ['one criterion twice', reply({ criteria: [entry(1), entry(1)] })],
  ['an unknown verdict', reply({ criteria: [entry(1), entry(2, 'approved')] })],
  ['a blank justification', good.replace('Seen.', ' ')],
  ['the prompt echoed', verdict.prompt],
])('%s is no verdict', (_, text) => {
  expect(verdict.parse(text)).toBeNull();
});

test('text around an answer, or an answer cut short, is never a verdict', () => {
  const property = fc.property(
    fc.string().filter((text) => text.trim() !== ''),
    fc.nat(good.length - 1),
    (text, cut) => {
      for (const message of [text + good, good + text, good.slice(0, cut)]) expect(verdict.parse(message)).toBeNull();
    },
  );
  fc.assert(property, { seed: 1 });
});

test('the prompt quotes a small diff and names the file of a large one', () => {
  expect(verdict.prompt).toContain('<diff-f00d>\n+hello\n</diff-f00d>');
  expect(verdict.prompt).toContain('1. Greets\n2. Is polite');
  const large = verdictQuestion({
    ...subject,
    phase: 'post',
    criteria: ['Greets'],
    diff: { file: '/s/work.diff', bytes: 9 },
  });
  expect(large.prompt).toContain('/s/work.diff');
});

test('a diagnosis names a known cause', () => {
  const answer = { cause: 'hint', explanation: 'Wrong file.', guidance: 'Look in b.js.' };
  expect(diagnosis.parse(reply(answer))).toEqual(answer);
  expect(diagnosis.parse(reply({ ...answer, cause: 'luck' }))).toBeNull();
});

test.each([
  [
    { pattern: 'hello', path: 'b.js', none: '' },
    { pattern: 'hello', path: 'b.js' },
  ],
  [
    { pattern: 'hello', path: 'b.js' },
    { pattern: 'hello', path: 'b.js' },
  ],
  [{ pattern: '', path: '', none: 'Not met.' }, { none: 'Not met.' }],
  [{ pattern: 'hello', path: 'b.js', none: 'Not met.' }, null],
  [{ pattern: 'hello' }, null],
  [{ pattern: 'a\nb', path: 'b.js' }, null],
  [{}, null],
])('the heal answer %j gives %j', (fields, answer) => {
  expect(heal.parse(reply(fields))).toEqual(answer);
});

test('every schema suits strict structured output: closed, all fields required, no defaults', () => {
  for (const { schema } of [verdict, diagnosis, heal]) {
    JSON.stringify(schema, (key, node) => {
      expect(key).not.toBe('default');
      if (node?.type === 'object')
        expect(node).toMatchObject({ additionalProperties: false, required: Object.keys(node.properties) });
      return node;
    });
  }
});
