import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { describeAgent, findExecutable } from '../../src/agents/describe.js';

let home: string;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'signalbox-describe-'));
});
afterEach(() => rmSync(home, { recursive: true }));

const install = (script: string) => writeFileSync(join(home, 'claude'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
const describeClaude = (env = {}, timeout?: number) =>
  describeAgent({ agent: 'claude' }, { HOME: home, PATH: home, ...env }, timeout);

test('only the given PATH is searched', async () => {
  expect(findExecutable('sh', {})).toBeNull();
  expect(findExecutable('sh', { PATH: home })).toBeNull();
  expect(await describeClaude()).toMatchObject({ executable: null, problem: expect.stringContaining('not on PATH') });
});

test('a cloud outranks a key, which outranks a login', async () => {
  install('echo "2.1.0 (Stand-in)"');
  expect(await describeClaude()).toEqual({
    agent: 'claude',
    executable: join(home, 'claude'),
    version: '2.1.0',
    billing: 'unknown',
    problem: null,
  });
  mkdirSync(join(home, '.claude'));
  writeFileSync(join(home, '.claude/.credentials.json'), '');
  expect((await describeClaude({ ANTHROPIC_API_KEY: '' })).billing).toBe('subscription');
  expect((await describeClaude({ ANTHROPIC_API_KEY: 'dummy' })).billing).toBe('API key');
  expect((await describeClaude({ ANTHROPIC_API_KEY: 'dummy', CLAUDE_CODE_USE_BEDROCK: '1' })).billing).toBe('cloud');
});

test('a CLI that fails, or whose child hangs, is a problem', async () => {
  install('echo broken >&2; exit 1');
  expect((await describeClaude()).problem).toContain('broken');
  install('/bin/sleep 600 & wait');
  expect((await describeClaude({}, 100)).problem).toContain('did not answer in time');
});
