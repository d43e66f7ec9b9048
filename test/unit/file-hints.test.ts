import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { checkFileHint, type FileHint } from '../../src/checks/file-hints.js';

const outer = mkdtempSync(join(tmpdir(), 'hints-'));
const root = join(outer, 'root');
const setUp =
  'mkdir root; echo one > out; cd root; mkfifo pipe; touch huge; ln -s ../out leak; ln -s a in; ln -s no dangling';
execFileSync('sh', ['-ec', setUp], { cwd: outer });
writeFileSync(join(root, 'a'), '\ufeffone\r\ntwo\r\n');
truncateSync(join(root, 'huge'), 2 ** 25);
afterAll(() => rmSync(outer, { recursive: true }));

test.each([
  ['file-exists', 'a', true, 'exists'],
  ['file-exists', 'dangling', false, 'does not exist'],
  ['file-exists', '../out', false, 'outside'],
  ['file-absent', 'a/b', true, 'does not exist'],
  ['file-absent', 'dangling', false, 'exists'],
  ['grep', 'in', true, 'matches'],
  ['no-grep', 'a', false, 'matches'],
  ['no-grep', 'missing', false, 'does not exist'],
  ['grep', 'leak', false, 'outside'],
  ['no-grep', 'pipe', false, 'not a regular file'],
  ['no-grep', 'huge', false, 'larger than'],
])('%s on %s gives %s', async (kind, path, passed, fact) => {
  const hint = { kind, path, source: '', ...(kind.endsWith('grep') && { pattern: '^one$' }) } as FileHint;
  expect(await checkFileHint(hint, root)).toEqual({ passed, output: expect.stringContaining(fact) });
});
