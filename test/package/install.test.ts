import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { sandboxes } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const folder = mkdtempSync(join(tmpdir(), 'signalbox-package-'));
const source = join(folder, 'source');
// `npm run` passes on settings that would send the installs to this project.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_.*(prefix|package|lifecycle)/.test(name)),
);
const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
const install = (cwd: string, ...args: string[]) =>
  run(cwd, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...args);

beforeAll(() => {
  const files = run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((each) => each && existsSync(each))) cpSync(file, join(source, file));
  run(source, 'git', 'init', '-q');
  run(source, 'git', 'add', '--all');
  run(source, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Signalbox');
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

async function expectToWork(bin: string) {
  const box = sandbox({ cli: realpathSync(bin), protocol: { delivery: 'merge', test: 'test -f work.txt' } });
  expect((await box.run(['run', 'Write work.txt'])).json).toMatchObject({ status: 'completed' });
  // These read files that ship beside the code.
  expect((await box.run(['skills', 'install', '--agent', 'claude'])).json.ok).toBe(true);
  expect((await box.text(['chart', 'task', '--format', 'svg'])).stdout).toContain('<svg');
}

test('a global install from a git URL lands a task', async () => {
  const prefix = join(folder, 'global');
  install(folder, '--global', '--prefix', prefix, `git+file://${source}`);
  await expectToWork(join(prefix, 'bin', 'signalbox'));
});

test('a packed tarball lands a task', async () => {
  const [prefix, tarball] = [join(folder, 'packed'), run(source, 'npm', 'pack', '--silent').trim()];
  install(folder, '--global', '--prefix', prefix, join(source, tarball));
  await expectToWork(join(prefix, 'bin', 'signalbox'));
});

test('a project that depends on a git URL gets the command, the machines and their types, and little else', async () => {
  const app = join(folder, 'app');
  mkdirSync(app);
  writeFileSync(join(app, 'package.json'), '{"type": "module"}');
  install(app, `git+file://${source}`);
  await expectToWork(join(app, 'node_modules', '.bin', 'signalbox'));
  expect(readdirSync(join(app, 'node_modules')).length).toBeLessThan(16);
  expect(existsSync(join(app, 'node_modules/signalbox/dist/licenses.txt'))).toBe(true);

  const program = `import { initial, newTrain, stateName, taskMachine, type HaltType } from 'signalbox';
    // @ts-expect-error The halts are a closed list.
    const halt: HaltType = 'tired';
    console.log(taskMachine.id, stateName(initial('train', newTrain('main')).value));`;
  writeFileSync(join(app, 'use.ts'), program);
  run(app, resolve('node_modules/.bin/tsc'), '--strict', '--skipLibCheck', '--module', 'nodenext', 'use.ts');
  expect(run(app, process.execPath, 'use.js')).toBe('task idle\n');
});
