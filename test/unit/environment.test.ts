import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { freezeEnvironment } from '../../src/system/environment.js';
import { looksSecret } from '../../src/system/secrets.js';

const options = { checkouts: ['/code/app'], passes: (name: string) => name === 'NPM_TOKEN', drop: /^CLAUDECODE$/g };

test('keeps settings, drops what misdirects, and stores no secret', () => {
  const kept = {
    HOME: '/h',
    GIT_CONFIG_GLOBAL: '/g',
    GIT_SSH_COMMAND: 'ssh',
    npm_config_cache: '/c',
    SIGNALBOX_HOME: '/s',
  };
  const dropped = 'GIT_DIR GIT_INDEX_FILE PWD npm_lifecycle_event SIGNALBOX_PORT NODE_TEST_CONTEXT CLAUDECODE MY_TOKEN';
  const env = {
    ...kept,
    ...Object.fromEntries(dropped.split(' ').map((name) => [name, 'value'])),
    NPM_TOKEN: 'value',
    VIRTUAL_ENV: '/envs/one',
    PATH: '/envs/one/bin:/code/app/node_modules/.bin:/code/app2/bin:bin:/usr/bin',
    PYTHONPATH: '/code/app/',
  };
  expect(freezeEnvironment(env, options)).toEqual({
    values: { ...kept, PATH: '/code/app2/bin:bin:/usr/bin' },
    secrets: ['NPM_TOKEN'],
  });
});

test('sees a checkout through a link', () => {
  const root = mkdtempSync(join(tmpdir(), 'environment-'));
  mkdirSync(join(root, 'app'));
  symlinkSync('app', join(root, 'link'));
  const frozen = freezeEnvironment({ NODE_PATH: `${root}/link/lib:/lib` }, { ...options, checkouts: [`${root}/app`] });
  rmSync(root, { recursive: true });
  expect(frozen.values).toEqual({ NODE_PATH: '/lib' });
});

test('tells secrets from their false friends', () => {
  const secrets = 'GH_TOKEN OPENAI_API_KEY PGPASSWORD MYSQL_PWD AWS_SECRET_ACCESS_KEY npm_config__authToken';
  const others =
    'PATH PWD SSH_AUTH_SOCK GIT_AUTHOR_NAME KEYBOARD MAX_THINKING_TOKENS GIT_ASKPASS GIT_CONFIG_KEY_0 MONKEY';
  const names = `${secrets} ${others}`.split(' ');
  expect(names.filter((name) => looksSecret(name, 'value')).join(' ')).toBe(secrets);
  expect(looksSecret('DATABASE_URL', 'postgres://me:pw@db/app')).toBe(true);
  expect(looksSecret('DATABASE_URL', 'postgres://me@db:5432/app')).toBe(false);
  expect(looksSecret('ANYTHING', `ghp_${'a1B2'.repeat(9)}`)).toBe(true);
});
