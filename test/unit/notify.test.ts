import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { afterEach, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { NOTICE_EVENTS, TARGET_TYPES, type Target, type UserConfig } from '../../src/config/user.js';
import { sendNotice, sendTestNotice, type Notice } from '../../src/notify/index.js';
import { PAYLOADS } from '../../src/notify/payloads.js';
import { jsonPayload, post, postJson } from '../../src/notify/post.js';

const servers: Server[] = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

async function listen(answer: (response: ServerResponse, count: number) => unknown = (response) => response.end()) {
  const requests: { url?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    answer(response, requests.push({ url: request.url, headers: request.headers, body }));
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hush`, requests };
}

const configOf = (targets: Target[], events = [...NOTICE_EVENTS]): UserConfig => ({
  notifications: { targets, events, silence_threshold_seconds: 900 },
  signing_key: null,
  runs_url: null,
});

const notice: Notice = {
  event: 'task_halted',
  project: 'café',
  job_id: 'j_1',
  plan: 'greeter',
  task_id: 'task_1',
  title: 'Add 挨拶',
  outcome: 'escalate',
  detail: 'two tests fail',
  blockers: [{ what: 'no database', who_moves: 'operator', needed: 'start it' }],
  next_command: 'signalbox authorize task_1',
};

test.each(TARGET_TYPES)('%s names the project, job, task, outcome, blocker and next command', async (type) => {
  const { url, requests } = await listen();
  const config = configOf([{ type, name: 'phone', url: 'env:URL', token: 'env:TOKEN' }]);
  const results = await sendNotice(config, notice, { URL: url, TOKEN: 'tk\n' });
  expect(results).toEqual([{ target: 'phone', ok: true, detail: 'HTTP 200 OK' }]);
  expect(requests).toMatchObject([{ url: '/hush', headers: { authorization: 'Bearer tk' } }]);
  for (const part of ['café', 'j_1', 'greeter', '挨拶', 'escalate', 'no database', 'start it', notice.next_command]) {
    expect(requests[0].body).toContain(part);
  }
});

test('mentions, markup and line breaks stay text', () => {
  const title = '<!channel> @everyone ```` [a](b) & \x1b[31mred\r\nNext: other';
  const payload = (type: Target['type']) => PAYLOADS[type]({ ...notice, title });

  const slack = JSON.parse(payload('slack').body);
  expect(slack.mrkdwn).toBe(false);
  expect(slack.text).toContain('Title: &lt;!channel&gt; @everyone ```` [a](b) &amp; red Next: other\n');

  const discord = JSON.parse(payload('discord').body);
  expect(discord.allowed_mentions).toEqual({ parse: [] });
  expect(discord.content.match(/``+/g)).toEqual(['```', '```']);

  const blocks = JSON.parse(payload('teams').body).attachments[0].content.body;
  expect(blocks.filter((block: any) => JSON.stringify(block).includes('[a](b)'))).toMatchObject([
    { type: 'RichTextBlock', inlines: [{ type: 'TextRun' }] },
  ]);

  expect(payload('ntfy').headers).toMatchObject({ title: 'Signalbox: task halted', priority: 'high' });
  expect(JSON.parse(payload('webhook').body)).toEqual({ schema: 'signalbox.notification.v1', ...notice, title });
});

test('any notice fits each service and keeps its next command', () => {
  const unit = fc.oneof(fc.string({ unit: 'binary', maxLength: 3 }), fc.constantFrom('`', '&', '"', '😀', '\n'));
  const text = fc.tuple(unit, fc.constantFrom(1, 5000)).map(([part, times]) => part.repeat(times));
  const fits = fc.property(text, text, fc.nat(200), (title, other, count) => {
    const blockers = Array(count).fill({ what: title.slice(0, 9), who_moves: 'owner', needed: other.slice(0, 9) });
    const long = { ...notice, title, project: other, plan: other, outcome: title, detail: other, blockers };
    const ntfy = PAYLOADS.ntfy(long).body;
    const { content } = JSON.parse(PAYLOADS.discord(long).body);
    expect(Buffer.byteLength(ntfy)).toBeLessThan(4096);
    expect(content.length).toBeLessThanOrEqual(2000);
    expect(JSON.parse(PAYLOADS.slack(long).body).text.length).toBeLessThan(40_000);
    expect(Buffer.byteLength(PAYLOADS.teams(long).body)).toBeLessThan(28_000);
    for (const shown of [ntfy, content]) expect(shown).toContain(`\nNext: ${notice.next_command}`);
  });
  fc.assert(fits, { seed: 1, numRuns: 60 });
});

test('an unwanted event is not sent, and a trial message always is', async () => {
  const { url, requests } = await listen();
  const config = configOf([{ type: 'webhook', url }], ['job_finished']);
  expect(await sendNotice(config, notice, {})).toEqual([]);
  expect(await sendTestNotice(config, 'shop', {})).toMatchObject([{ target: 'webhook #1', ok: true }]);
  expect(requests.map((request) => JSON.parse(request.body))).toMatchObject([{ event: 'test', project: 'shop' }]);
});

test('each target fails alone, and no failure shows a URL or a token', async () => {
  const good = await listen();
  const denied = await listen((response) => response.writeHead(403, 'hush').end('hush'));
  const dropped = await listen((response) => response.destroy());
  const targets = [
    { url: 'env:UNSET' },
    { url: 'env:BAD' },
    { url: good.url, token: 'hush\nhush' },
    { url: denied.url, token: 'hush' },
    { url: dropped.url },
    { url: good.url },
  ];
  const config = configOf(targets.map((target) => ({ type: 'slack', ...target })));
  const results = await sendNotice(config, notice, { BAD: 'hush' });
  expect(results.map((result) => result.ok)).toEqual([false, false, false, false, false, true]);
  expect(results[0].detail).toContain('UNSET');
  expect(JSON.stringify(results)).not.toMatch(/hush|127\.0/);
  expect([denied.requests.length, dropped.requests.length]).toEqual([1, 3]);
});

test('a busy server is tried again, unless it asks for a wait past the deadline', async () => {
  const busy = await listen((response, count) => response.writeHead(count === 1 ? 503 : 204).end());
  const limited = await listen((response) => response.writeHead(429, { 'retry-after': '3600' }).end());
  expect(await postJson(busy.url, {})).toEqual({ ok: true, detail: 'HTTP 204 No Content' });
  expect(await postJson(limited.url, {})).toEqual({ ok: false, detail: 'HTTP 429 Too Many Requests' });
  expect(limited.requests).toHaveLength(1);
});

test('a redirect is not followed', async () => {
  const elsewhere = await listen();
  const { url } = await listen((response) => response.writeHead(307, { location: elsewhere.url }).end());
  expect(await postJson(url, {}, { token: 'token' })).toMatchObject({
    ok: false,
    detail: expect.stringContaining('Redirects'),
  });
  expect(elsewhere.requests).toEqual([]);
});

test('a silent server meets the deadline, and an endless reply is not read', async () => {
  const silent = await listen(() => {});
  const endless = await listen((response) => response.write('more'));
  expect((await post(silent.url, jsonPayload({}), { timeoutMs: 100 })).detail).toContain('in time');
  expect((await postJson(endless.url, {})).ok).toBe(true);
});

test('a user and password in the URL are sent as Basic authentication', async () => {
  const { url, requests } = await listen();
  await postJson(url.replace('//', '//user:p%40ss@'), {});
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa('user:p@ss')}`);
});

test('a proxy is used, but not for 127.0.0.1', async () => {
  const [target, proxy] = [await listen(), await listen()];
  const { port } = new URL(target.url);
  const tunnels: unknown[] = [];
  servers.at(-1)!.on('connect', ({ url }, client) => {
    tunnels.push(url);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(Number(port), '127.0.0.1')).pipe(client);
  });
  const env = { HTTP_PROXY: new URL(proxy.url).host };
  for (const url of [target.url, target.url.replace('127.0.0.1', '127.0.0.2')])
    expect(await postJson(url, {}, { env })).toMatchObject({ ok: true });
  expect([tunnels, target.requests.length]).toEqual([[`127.0.0.2:${port}`], 2]);
  expect((await postJson(target.url, {}, { env: { HTTPS_PROXY: 'http://' } })).detail).toContain('HTTPS_PROXY');
});

test("Discord's API is asked to confirm the message", async () => {
  const { url, requests } = await listen();
  await sendNotice(
    configOf([{ type: 'discord', url: url.replace('hush', 'api/webhooks/1/x?thread_id=2') }]),
    notice,
    {},
  );
  expect(requests).toMatchObject([{ url: '/api/webhooks/1/x?thread_id=2&wait=true' }]);
});
