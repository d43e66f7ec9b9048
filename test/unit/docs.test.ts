import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';

const check = (...args: string[]) =>
  spawnSync(process.execPath, ['scripts/docs.js', '--check', ...args], { encoding: 'utf8' });

test('the generated docs are current', () => {
  expect(check()).toMatchObject({ stderr: '', status: 0 });
});

test('a page that differs from the code is named as stale', () => {
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-docs-'));
  cpSync('docs', folder, { recursive: true });
  appendFileSync(join(folder, 'machines.md'), 'An edit by hand.\n');
  const { status, stderr } = check('--folder', folder);
  rmSync(folder, { recursive: true });
  expect(stderr).toContain('docs/machines.md is stale');
  expect(status).toBe(1);
});
