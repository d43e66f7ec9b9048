import { once } from 'node:events';
import { request, type IncomingMessage, type RequestOptions } from 'node:http';
import { afterEach, expect, test } from '@jest/globals';
import { startDashboard } from '../support/dashboard.js';
import { sandboxes } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);

test('the dashboard answers only reads, from this machine, with its token', async () => {
  const { url, port } = await startDashboard(sandbox());
  const { hostname, search, searchParams } = new URL(url);
  const authorization = `Bearer ${searchParams.get('token')}`;
  const status = async (path: string, options: RequestOptions = {}) => {
    const [response] = (await once(
      request({ hostname, port, path, ...options }).end(),
      'response',
    )) as IncomingMessage[];
    return response.resume().statusCode;
  };

  expect(hostname).toBe('127.0.0.1');
  expect(await status(`/${search}`)).toBe(200);
  expect(await status('/')).toBe(401);
  expect(await status('/api/overview', { headers: { authorization } })).toBe(200);
  expect(await status('/api/overview')).toBe(401);
  expect(await status('/api/overview', { headers: { authorization: `${authorization}x` } })).toBe(401);
  expect(await status('/api/overview', { headers: { authorization, host: 'example.com' } })).toBe(403);
  expect(await status('/api/overview', { headers: { authorization, origin: 'http://example.com' } })).toBe(403);
  expect(await status('/api/overview', { headers: { authorization }, method: 'POST' })).toBe(405);
  for (const path of ['/api/constructor', '/api/machine?name=constructor', '/api/task', '/api/attempt?id=..'])
    expect(await status(path, { headers: { authorization } })).toBe(404);
});

test('a port in use is refused, with the remedy', async () => {
  const box = sandbox();
  const { port } = await startDashboard(box);
  const { code, json } = await box.run(['dashboard', '--port', String(port)]);
  expect([code, json.error.code]).toEqual([1, 'port_unavailable']);
});
