// The released build worked these out. A fingerprint that differs would reopen tasks and void decisions on an upgrade.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { upgradeSnapshot } from '../../machines/format-1.js';
import { taskContextSchema } from '../../machines/task/context.js';
import { BLOBS } from '../../src/store/blobs.js';
import { bindingOf } from '../../src/submission/fingerprints.js';
import { outlineOf, versionOf } from '../../src/submission/versions.js';

const golden = JSON.parse(readFileSync(new URL('../fixtures/fingerprints-format-1.json', import.meta.url), 'utf8'));
const cases = (list: any[]): [string, any][] => list.map((each) => [each.name, each]);
const RECORDS = new Set(['efforts', 'modules']);

/** The same value as a later release might hold it: its fields in another order, and one more in every object. */
function grown(value: any, key = ''): any {
  if (Array.isArray(value)) return value.map((each) => grown(each));
  if (value === null || typeof value !== 'object') return value;
  const fields = Object.entries(value).map(([name, each]) => [
    name,
    RECORDS.has(key) && typeof each === 'string' ? each : grown(each, name),
  ]);
  return Object.fromEntries(RECORDS.has(key) ? fields : [['added', 1], ...fields.reverse()]);
}

/** Format 1 hashed a judge's settings in the order in which they were merged. */
const hasUsualOrder = ({ setup }: any) =>
  !/efforts.*model|command.*(model|efforts)/.test(Object.keys(setup.protocol.judge ?? {}).join());

describe.each([
  ['as it is', (value: any) => value],
  ['with new fields', grown],
])('what format 1 stored, %s,', (_, change) => {
  test.each(cases(golden.versions))('keeps the version of %s', (_, { task, version }) => {
    const earlier = { task: BLOBS.task.schema.parse(task), version };
    expect(versionOf(change(task), 'blob', earlier)).toEqual(version);
    if (hasUsualOrder(task)) expect(versionOf(change(task), 'blob')).toEqual(version);
  });

  test.each(cases(golden.outlines))('keeps the outline of %s', (_, { plan, outline }) => {
    expect(outlineOf({ plan: change(plan) })).toEqual(outline);
  });

  test.each(cases(golden.bindings))('keeps the binding of %s', (_, { context, state, binding }) => {
    const upgraded = upgradeSnapshot<'task'>({ value: state, context }).context;
    expect(bindingOf(change(taskContextSchema.parse(upgraded)))).toBe(binding);
  });
});

test('a gate that has really changed gets a new fingerprint, whatever the stored one was', () => {
  const { task, version } = golden.versions.find((each: any) => !hasUsualOrder(each.task));
  const edited = structuredClone(task);
  edited.setup.protocol.judge.model = 'another';
  const { gates, digests } = versionOf(edited, 'blob', { task, version });
  expect(Object.keys(gates).filter((id) => gates[id] !== version.gates[id])).not.toEqual([]);
  expect(digests.rules).not.toBe(version.digests.rules);
});
