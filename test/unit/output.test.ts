import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterAll, expect, test } from '@jest/globals';
import { OutputFile } from '../../src/system/children/output.js';

const MB = 2 ** 20;
const folder = mkdtempSync(join(tmpdir(), 'signalbox-output-'));
afterAll(() => rmSync(folder, { recursive: true }));

test.each([33, 34, 35, 36, 100])(
  'the last line after a flood of %d MB is read, and the disk is spared',
  async (size) => {
    const path = join(folder, String(size));
    const child = spawn('sh', ['-c', `{ yes line | head -c ${size * MB}; printf '\\nthe end\\n'; } >> "$0"`, path]);
    const output = new OutputFile(path);
    let last = '';
    for (; child.exitCode === null; await nextTurn()) last = output.next(false) ?? last;
    expect((output.next(true) ?? last).slice(-7)).toBe('the end');
    expect(statSync(path).blocks * 512).toBeLessThan(40 * MB);
  },
);

test('a new reader of a flooded file finds its end', async () => {
  expect(new OutputFile(join(folder, '100')).next(true)).toMatch(/^\[\d+ bytes of output left out\]\nline\n/);
});
