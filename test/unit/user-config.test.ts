import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { loadUserConfig, NOTICE_EVENTS, redactedUserConfig, resolveReference } from '../../src/config/user.js';

const home = mkdtempSync(join(tmpdir(), 'user-config-'));
afterAll(() => rmSync(home, { recursive: true }));

function load(text: string) {
  writeFileSync(join(home, 'config.yml'), text);
  return loadUserConfig(home);
}

function refusalOf(text: string): string {
  try {
    load(text);
  } catch (error: any) {
    return `${error.code} ${error.message} ${error.hint}`;
  }
  throw new Error('The config was accepted.');
}

const FULL = `notifications:
  targets:
    - {type: ntfy, name: phone, url: "env:NTFY_URL", token: hush}
    - {type: slack, url: "https://hooks.example/hush"}
  events: [job_silent]
  silence_threshold_seconds: 60
signing_key: ~/.ssh/key
runs_url: https://hush.example
`;

test.each(['', '# nothing yet\n', 'notifications:\n', 'notifications:\n  targets:\n'])('%j gives defaults', (text) => {
  const defaults = {
    notifications: { targets: [], events: NOTICE_EVENTS, silence_threshold_seconds: 900 },
    signing_key: null,
    runs_url: null,
  };
  expect(loadUserConfig(join(home, 'missing'))).toEqual(defaults);
  expect(load(text)).toEqual(defaults);
});

test('a byte-order mark and CRLF change nothing', () => {
  expect(load('\ufeff' + FULL.replaceAll('\n', '\r\n'))).toEqual(load(FULL));
});

test('the silence threshold is a positive number', () => {
  expect(load(FULL).notifications.silence_threshold_seconds).toBe(60);
  for (const bad of ['0', 'soon']) expect(refusalOf(FULL.replace('60', bad))).toMatch(/config\.yml:6: .*must be/);
});

test('signing_key becomes an absolute path', () => {
  expect(load(FULL).signing_key).toBe(join(homedir(), '.ssh/key'));
  expect(load('signing_key: keys/mine').signing_key).toBe(join(home, 'keys/mine'));
});

test('an unknown key is refused with its line and the nearest key', () => {
  expect(refusalOf(FULL.replace('events', 'evnts'))).toMatch(/^bad_config .*config\.yml:5.*evnts.*events/s);
});

test.each(['runs_url: hush.example', 'runs_url: "https://hush.example', 'notifications: https://hush.example'])(
  'the refusal of %j does not quote the secret',
  (text) => {
    expect(refusalOf(text)).toMatch(/^bad_config .*config\.yml:1/s);
    expect(refusalOf(text)).not.toContain('hush');
  },
);

test('only references survive redaction', () => {
  const shown = redactedUserConfig(load(FULL));
  expect(JSON.stringify(shown)).not.toContain('hush');
  expect(shown.notifications.targets[0]).toMatchObject({ name: 'phone', url: 'env:NTFY_URL', token: '[redacted]' });
});

test('a reference is read from the environment, and an unset one is refused', () => {
  expect(resolveReference('env:A', { A: 'value' })).toBe('value');
  expect(resolveReference('plain', {})).toBe('plain');
  expect(() => resolveReference('env:A', { A: '' })).toThrow('A, which is not set');
});
