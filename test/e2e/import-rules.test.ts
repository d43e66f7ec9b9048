import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';

const typeFrom = (path: string) => `import type { T } from '${path}';\nexport type U = T;\n`;

/** What `npm run lint:imports` says of a project with just these files. */
function lint(files: Record<string, string>): { status: number | null; errors: string[] } {
  const cwd = mkdtempSync(join(tmpdir(), 'signalbox-imports-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const args = ['src', 'machines', '--config', resolve('.dependency-cruiser.js')];
  const { status, stdout } = spawnSync(resolve('node_modules/.bin/depcruise'), args, { cwd, encoding: 'utf8' });
  rmSync(cwd, { recursive: true });
  return { status, errors: [...stdout.matchAll(/error (\S+: \S+)/g)].map(([, error]) => error!).sort() };
}

const ALLOWED = {
  'machines/step.ts': '',
  'src/system/files.ts': typeFrom('../../machines/step.js'),
  'src/commands/run.ts': "void import('../system/files.js');",
  // A folder that shares its name with a higher layer is not that layer.
  'src/work/web/page.ts': '',
  'src/work/judge/check.ts': typeFrom('../web/page.js'),
};

test('imports that point down pass', () => {
  expect(lint(ALLOWED)).toEqual({ status: 0, errors: [] });
});

test('each rule fails on what it forbids', () => {
  const { status, errors } = lint({
    ...ALLOWED,
    'machines/a.ts': typeFrom('./b.js'),
    'machines/b.ts': typeFrom('./a.js'),
    'src/git/a.ts': "void import('./b.js');",
    'src/git/b.ts': "import './a.js';",
    'src/git/deep/er/lazy.ts': "void import('../../../commands/run.js');",
    'src/git/typed.ts': "export type T = typeof import('../commands/run.js');",
    'src/system/up.ts': typeFrom('../git/a.js'),
    'machines/io.ts': "void import('node:fs');",
    'machines/up.ts': typeFrom('../src/system/files.js'),
    'src/novel/file.ts': '',
    'src/commands/novel.ts': typeFrom('../novel/file.js'),
    'src/commands/lost.ts': typeFrom('./gone.js'),
  });
  expect(status).not.toBe(0);
  expect(errors).toEqual([
    'layers: src/git/deep/er/lazy.ts',
    'layers: src/git/typed.ts',
    'layers: src/system/up.ts',
    'no-cycle: machines/a.ts',
    'no-cycle: src/git/a.ts',
    'pure-machines: machines/io.ts',
    'pure-machines: machines/up.ts',
    'unlisted-folder: src/commands/novel.ts',
    'unresolved: src/commands/lost.ts',
  ]);
});
