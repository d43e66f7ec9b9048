import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { MOVERS } from '../../machines/schemas.js';
import { Refusal } from '../../src/system/errors.js';
import { createRedactor } from '../../src/system/redact.js';
import { plain } from '../../src/system/text.js';
import { MOST_RECEIPT_BYTES } from '../../src/work/agent/receipt-file.js';
import { checkpointOf, parseReceipt } from '../../src/work/agent/receipt.js';

const SEEDED = { seed: 6, numRuns: 300 };
const BLOCKER = { what: 'No database', who_moves: 'operator', needed: 'Start it' };
const EVIDENCE = ['summary', 'commits', 'files_done', 'tests_run', 'observations', 'cause', 'confidence', 'next_step'];
const read = (receipt: unknown) => parseReceipt(JSON.stringify(receipt));

const words = fc.string({ unit: 'binary' }).filter((text) => plain(text).trim() !== '');
const blockers = fc.array(fc.record({ what: words, who_moves: fc.constantFrom(...MOVERS), needed: words }), {
  minLength: 1,
});
const junk = (keys: string[]) =>
  fc.dictionary(fc.constantFrom(...keys, '__proto__', 'toString'), fc.jsonValue({ maxDepth: 2 }));

test('any input is read or refused, and what is read is safe to print', () => {
  const valid = blockers.map((list) => JSON.stringify({ blockers: list }));
  const damaged = fc
    .tuple(valid, fc.nat(), fc.string())
    .map(([text, at, extra]) => text.slice(0, at % text.length) + extra + text.slice((at % text.length) + 1));
  const shaped = junk([...EVIDENCE, 'blockers', 'criteria']).map((value) => JSON.stringify(value));
  const property = fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.json(), shaped, valid, damaged), (text) => {
    let checkpoint;
    try {
      checkpoint = checkpointOf(parseReceipt(text).receipt);
    } catch (error) {
      return error instanceof Refusal && error.code === 'bad_receipt';
    }
    const texts = checkpoint.blockers.flatMap(({ what, needed }) => [what, needed]);
    return checkpoint.commit === null && texts.every((part) => part !== '' && part === plain(part));
  });
  fc.assert(property, { ...SEEDED, numRuns: 1500 });
});

test('no flaw in the evidence loses a blocker', () => {
  const property = fc.property(blockers, junk(EVIDENCE), (list, rest) => {
    const kept = checkpointOf(read({ ...rest, blockers: list }).receipt).blockers;
    expect(kept.map(({ who_moves }) => who_moves)).toEqual(list.map(({ who_moves }) => who_moves));
  });
  fc.assert(property, SEEDED);
  expect(read({ tests_run: 3, mood: 'fine', cause: null }).ignored).toEqual(['tests_run', 'mood']);
});

test('a blocker that lacks a part is refused by name', () => {
  const property = fc.property(
    blockers,
    fc.constantFrom('what', 'who_moves', 'needed'),
    fc.constantFrom(undefined, null, '', ' \x1b[0m', 7),
    (list, part, value) => {
      expect(() => read({ blockers: [...list, { ...BLOCKER, [part]: value }] })).toThrow(
        `blockers[${list.length}].${part}`,
      );
    },
  );
  fc.assert(property, SEEDED);
});

test.each([{ blocker: BLOCKER }, { Blockers: [BLOCKER] }, BLOCKER, { blockers: BLOCKER }, [BLOCKER]])(
  'a misplaced blocker is refused, not ignored: %j',
  (receipt) => expect(() => read(receipt)).toThrow('refused'),
);

test('a byte-order mark, CRLF and deep nesting are read; one byte past the limit is not', () => {
  expect(parseReceipt('\uFEFF{\r\n"next_step": "a\\r\\nb"\r\n}').receipt).toEqual({ next_step: 'a\nb' });
  expect(parseReceipt(`{"commits": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`).ignored).toEqual(['commits']);
  const full = `{"next_step":"${'x'.repeat(MOST_RECEIPT_BYTES - 16)}"}`;
  expect(checkpointOf(parseReceipt(full).receipt).next_step!.length).toBeLessThanOrEqual(2000);
  expect(() => parseReceipt(`${full} `)).toThrow('limit of 256 KB');
});

test('a secret is hidden however the JSON spells it, and redaction cannot change who moves', () => {
  const text = '{"blockers": [{"what": "got \\u0068unter2-pass", "who_moves": "operator", "needed": "a new one"}]}';
  const { receipt } = parseReceipt(text, createRedactor(['hunter2-pass', 'operator']));
  expect(receipt.blockers).toEqual([{ what: 'got [redacted]', who_moves: 'operator', needed: 'a new one' }]);
});
