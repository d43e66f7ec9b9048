import { execSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { detectProject } from '../../src/config/detect.js';
import { parseProtocol } from '../../src/config/load.js';
import { protocolTemplate } from '../../src/config/template.js';

const scratch = mkdtempSync(join(tmpdir(), 'detect-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function folder(files: Record<string, string>, mode = 0o644) {
  const root = mkdtempSync(join(scratch, 'p'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text, { mode });
  return root;
}

const manifest = (test: string, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test }, ...more }) });

test.each<[Record<string, string>, string | null, string]>([
  [{ ...manifest('x'), 'package-lock.json': '' }, 'npm test', 'npm ci'],
  [manifest('echo "Error: no test specified" && exit 1'), null, 'npm install --no-package-lock'],
  [{ ...manifest('x'), 'pnpm-lock.yaml': '' }, 'pnpm test', 'pnpm install --frozen-lockfile'],
  [{ ...manifest('x'), 'yarn.lock': '' }, 'yarn test', 'yarn install --frozen-lockfile'],
  [{ ...manifest('x', { packageManager: 'yarn@4.1.0' }), 'yarn.lock': '' }, 'yarn test', 'yarn install --immutable'],
  [{ 'pyproject.toml': '', 'uv.lock': '' }, 'uv run --no-sync --with pytest python -m pytest', 'uv sync --locked'],
  [{ 'requirements.txt': '' }, '.venv/bin/python -m pytest', '.venv/bin/pip install -q -r requirements.txt pytest'],
  [
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ntest = []' },
    '.venv/bin/python -m pytest',
    "-e '.[test]'",
  ],
  [{ 'setup.py': '', 'test-requirements.txt': '' }, '.venv/bin/python -m pytest', '-r test-requirements.txt -e .'],
  [{ 'Cargo.toml': '', 'package.json': '{}' }, 'cargo test --workspace', 'cargo fetch'],
  [{ 'go.mod': '', '.env': '' }, 'go test ./...', 'go mod download'],
])('%j is tested with %j', (files, test, prepare) => {
  const detected = detectProject(folder(files), {});
  expect(detected).toMatchObject({ agent: null, test, prepare: { command: expect.stringContaining(prepare) } });
  expect(detected.copy).toEqual('.env' in files ? ['.env'] : []);
  const { agent, ...commands } = detected;
  expect(parseProtocol(protocolTemplate(detected))).toMatchObject({ coder: { agent: 'claude' }, ...commands });
});

test('the npm commands work without a lock file, and write none', () => {
  const cwd = folder(manifest('echo ran'));
  const { prepare, test } = detectProject(cwd, {});
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
    npm_config_audit: 'false',
  };
  expect(execSync(`${prepare!.command} && ${test}`, { cwd, env }).toString()).toMatch(/^ran$/m);
  expect(readdirSync(cwd)).not.toContain('package-lock.json');
});

test('an agent is an executable on the given PATH, and is not run', () => {
  const bin = folder({ gemini: '#!/bin/sh\n: > "$0.ran"' }, 0o755);
  const PATH = `${folder({ claude: '' })}:${bin}`;
  expect(detectProject(folder({}), { PATH })).toEqual({ agent: 'gemini', test: null, prepare: null, copy: [] });
  expect(readdirSync(bin)).toEqual(['gemini']);
});

test('a broken package.json is named', () => {
  expect(() => detectProject(folder({ 'package.json': '{' }), {})).toThrow('package.json cannot be read');
});

test('the template holds any one-line command', () => {
  fc.assert(
    fc.property(
      fc.string().filter((text) => text.trim() !== ''),
      (test) => parseProtocol(protocolTemplate({ agent: 'codex', test, prepare: null, copy: [] })).test === test,
    ),
    { seed: 1 },
  );
});
