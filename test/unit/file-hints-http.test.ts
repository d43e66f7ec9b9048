import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { checkHttpHint, type HttpHintOptions } from '../../src/checks/http-hint.js';

let port: number;
const app = createServer((request, response) => {
  if (request.url === '/moved') response.writeHead(302, { location: '/' }).end();
  else if (request.url === '/stream') response.write('hello');
  else if (request.url === '/large') response.write('x'.repeat(5 * 2 ** 20));
  else response.end('hello');
});
const stop = () => new Promise((resolve) => app.close(resolve).closeAllConnections());

beforeEach(async () => {
  await once(app.listen(0, '127.0.0.1'), 'listening');
  port = (app.address() as AddressInfo).port;
});
afterEach(stop);

function check(path: string, contains: string | null, options: Partial<HttpHintOptions> = {}) {
  return checkHttpHint(
    {
      kind: 'http',
      source: '',
      method: 'GET',
      url: `http://127.0.0.1:\${SIGNALBOX_PORT}${path}`,
      status: 200,
      contains,
    },
    { port, deadline: Date.now() + 10_000, signal: new AbortController().signal, appAlive: () => true, ...options },
  );
}

test.each([
  ['/', 'hello', true, 'answered 200'],
  ['/', 'bye', false, 'without "bye"'],
  ['/moved', null, false, 'answered 302, not 200'],
  ['/stream', 'hello', true, 'answered 200'],
  ['/large', 'bye', false, 'first 4 MB'],
])('%s with %s gives %s', async (path, contains, passed, fact) => {
  expect(await check(path, contains)).toEqual({ passed, output: expect.stringContaining(fact) });
});

test('waits for an app that starts late, but not for a dead one', async () => {
  await stop();
  expect((await check('/', null, { appAlive: () => false })).output).toContain('not running');
  setTimeout(() => app.listen(port, '127.0.0.1'), 100);
  expect((await check('/', null)).passed).toBe(true);
});

test('ends at the deadline or when cancelled', async () => {
  expect((await check('/stream', 'bye', { deadline: Date.now() + 100 })).output).toContain('deadline');
  await expect(check('/', null, { signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
});
