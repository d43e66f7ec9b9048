import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from '@jest/globals';
import { orchestrators } from '../support/mcp.js';
import { sandboxes } from '../support/sandbox.js';
import { browserPages, expectFitsPhone, PHONE, sees } from './support/browser.js';
import { hold, release, whileHeld } from './support/work.js';

const open = browserPages();
const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);

const SECRET = 'k9Zq2mW7xL4vB8nR1tY6';
const CODER = `seq -f 'line %g' 30; echo "<b>${'x'.repeat(150)}</b> $SHOP_API_TOKEN"
${whileHeld('coder')}
echo done > work.txt`;

async function heldJob(env: Record<string, string> = {}) {
  const box = sandbox({ coder: CODER, protocol: { delivery: 'merge', test: 'true', env: ['SHOP_API_TOKEN'] } });
  hold(box, 'coder');
  const agent = await connect(box, { transport: 'streamable-http', env: { SHOP_API_TOKEN: SECRET, ...env } });
  const { job_id } = await agent.call('dispatch_task', { task_spec: 'Write the work' });
  const link = async (): Promise<string> => (await agent.call('watch_job', { job_id, wait_seconds: 0 })).watch_url;
  return { box, agent, job_id, link };
}

test('on a phone, a watch link follows its job and stops at the final status', async () => {
  const { box, link } = await heldJob();
  const page = await open(await link(), PHONE);
  await sees(page.getByRole('status'), 'coding');
  await sees(page, '</b>');
  const lines = (await page.getByLabel('Latest output').textContent())!.trimEnd().split('\n');
  expect(lines).toHaveLength(10);
  expect(lines[0]).toBe('line 22');
  expect(await page.content()).not.toContain(SECRET);
  await expectFitsPhone(page);

  await box.killSupervisor();
  release(box, 'coder');
  await sees(page, 'This status is final.');
  await sees(page.getByRole('status'), 'completed');

  const asked: string[] = [];
  page.on('request', (request) => asked.push(request.url()));
  const shown = await page.locator('#app').textContent();
  // Only time can show that nothing more happens: this is longer than the page's pauses and its clock's tick.
  await sleep(1500);
  expect(asked).toEqual([]);
  expect(await page.locator('#app').textContent()).toBe(shown);
});

test("altered links and another job's id are refused, and show nothing of the job", async () => {
  const { agent, job_id, link } = await heldJob();
  const other = await agent.call('dispatch_task', { task_spec: 'Write the other work' });
  const good = await link();
  const page = await open(good);
  await sees(page, 'Write the work');
  for (const bad of [
    good.replace(job_id, other.job_id),
    good.replace(/\/(\d+)\.(?=[^/]*$)/, (_, expires) => `/${Number(expires) + 1}.`),
    good.replace(/.$/, (last) => (last === 'A' ? 'B' : 'A')),
    good.replace(/\.[^.]*$/, ''),
  ]) {
    expect((await page.goto(bad))?.status()).toBe(403);
    await sees(page, 'This link is not valid.');
    expect(await page.locator('#app').textContent()).not.toContain('Write the');
  }
});

test('a link stops working when it expires, even in a page that is open', async () => {
  const { link } = await heldJob({ SIGNALBOX_WATCH_LINK_TTL: '4' });
  const page = await open(await link());
  await sees(page, 'This link has expired.');
  expect(await page.locator('#app').textContent()).not.toContain('Write the');
  expect((await page.reload())?.status()).toBe(403);
});

// As little of an MCP Apps host as the panel needs: it frames the panel and carries its messages.
const HOST = `<iframe sandbox="allow-scripts" src="/panel"></iframe><script>
addEventListener('message', async ({ source, data: { id, method, params } }) => {
  const send = (message) => source.postMessage({ jsonrpc: '2.0', ...message }, '*');
  if (method === 'ui/initialize') send({ id, result: { hostContext: { theme: 'dark' }, hostCapabilities: { serverTools: {} } } });
  if (method === 'ui/notifications/initialized') send({ method: 'ui/notifications/tool-result', params: await callTool() });
  if (method === 'tools/call') send({ id, result: await callTool(params) });
});
</script>`;

test('the MCP Apps panel follows a job through its host', async () => {
  const { box, agent, job_id } = await heldJob();
  const { tools } = await agent.client.listTools();
  const { resourceUri } = tools.find(({ name }) => name === 'watch_job')!._meta!.ui as { resourceUri: string };
  const [panel] = (await agent.client.readResource({ uri: resourceUri })).contents as { text: string }[];
  const pages: Record<string, string> = { '/host': HOST, '/panel': panel.text };
  const server = createServer(({ url = '' }, response) =>
    response.setHeader('content-type', 'text/html').end(pages[url]),
  );
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  const page = await open(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  const first = { name: 'watch_job', arguments: { job_id, wait_seconds: 0 } };
  await page.exposeFunction('callTool', (params = first) => agent.client.callTool(params));
  await page.goto(`${page.url()}host`);
  const framed = page.frameLocator('iframe').locator('html[data-theme=dark]');
  await sees(framed, 'Write the work');
  release(box, 'coder');
  await sees(framed, 'on the base branch');
  server.close();
});
