import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { machines } from '../../machines/step.js';
import { startDashboard } from '../support/dashboard.js';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';
import { browserPages, card, expectFitsPhone, PHONE, press, sees } from './support/browser.js';
import { planOf } from './support/work.js';

const MARKUP = '<img src=x onerror=alert(1)></pre><script>alert(2)</script>';
const LONG_WORD = 'x'.repeat(150);
const env = { SHOP_API_TOKEN: 'k9Zq2mW7xL4vB8nR1tY6' };

const open = browserPages();
const sandbox = sandboxes(afterAll);
let box: Sandbox;
let url: string;
let task: string;

beforeAll(async () => {
  box = sandbox({
    coder: `echo '${MARKUP}' ${LONG_WORD} done | tee "\${SIGNALBOX_TASK_NAME:-work}.txt"; echo "Token $SHOP_API_TOKEN"`,
    protocol: { env: Object.keys(env), test: 'true' },
    files: {
      'shop.md': planOf('Shop', { one: [], two: ['one'], c: [], d: [], e: [], f: [] }),
      'later.md': planOf('Later', { three: [] }),
    },
  });
  task = (await box.run(['run', `${MARKUP} ${LONG_WORD}`], { env })).json.task_id;
  await box.run(['run', '--plan', 'shop.md'], { env });
  await box.run(['queue', 'add', 'later.md']);
  ({ url } = await startDashboard(box));
});

test('the overview offers one landing for each kept task or plan, and shows the queues', async () => {
  const page = await open(url);
  await sees(card(page, 'Queue: default'), 'signalbox queue run default');
  const commands = await card(page, 'Needs you').locator('code').allTextContents();
  expect(commands).toEqual(['signalbox land shop', `signalbox land ${task}`]);
  await waitFor(async () => (await page.title()) === '(2) Overview · Signalbox');
});

test('cost is added up, and a call of unknown cost is not counted as free', async () => {
  const paid = sandbox({ protocol: { coder: { agent: 'claude' }, test: 'true' } });
  for (const cost of [0.25, 0.5, undefined]) {
    const result = { type: 'result', subtype: 'success', is_error: false, result: 'Done', total_cost_usd: cost };
    paid.script('claude', `echo done > work.txt; echo '${JSON.stringify(result)}'`);
    await paid.run(['run', 'Work']);
  }
  const cost = card(await open((await startDashboard(paid)).url), 'Cost');
  await sees(cost, '$0.75');
  await sees(cost, '3 calls, 1 of unknown cost');
});

test('specs, output and diffs are shown as text, without secrets', async () => {
  const page = await open(`${url}#/tasks/${task}`);
  await sees(card(page, 'Spec'), MARKUP);
  await sees(card(page, 'Log'), MARKUP);
  for (const part of ['Prompt', 'Diff', 'Output']) {
    await press(page, part);
    await sees(card(page, 'Attempts').getByLabel(part), MARKUP);
  }
  await sees(card(page, 'Attempts'), /Token \S/);
  expect(await page.locator('#app img, #app script').count()).toBe(0);
  expect(await page.content()).not.toContain(env.SHOP_API_TOKEN);
});

test("the keyboard alone reaches a task and steps through the task's path", async () => {
  const page = await open(url);
  const tabTo = (selector: string) =>
    waitFor(async () => {
      await page.keyboard.press('Tab');
      return page.evaluate(`document.activeElement.matches(${JSON.stringify(selector)})`);
    });
  await tabTo(`a[href$="${task}"]`);
  await page.keyboard.press('Enter');
  await page.locator('.current[data-state="done.kept"]').waitFor();
  await tabTo('input[type=range]');
  await page.keyboard.press('Home');
  await page.locator('.current[data-state="pending"]').waitFor();
  expect(await page.locator('.visited[data-state="coding"]').count()).toBe(0);
  await page.keyboard.press('ArrowRight');
  await sees(card(page, 'Path'), 'slot.granted → preparing');
  await page.keyboard.press('End');
  await page.locator('.visited[data-state="coding"]').waitFor();
});

test('every machine is drawn, and a state shows its description, its tags and its routes', async () => {
  const page = await open(`${url}#/machines`);
  await page.locator('[data-state="halted.escalate"]').click();
  await sees(page.getByLabel('Routes of halted.escalate'), '1. authorize [proceeds] → authorized');
  await sees(page.getByLabel('Routes of halted.escalate'), 'The person decided to proceed.');
  await sees(page.getByLabel('Tags of halted.escalate'), 'It needs someone');
  await sees(card(page, 'States'), 'A person must decide.');
  for (const name of Object.keys(machines)) {
    await press(page.getByRole('group', { name: 'Machine' }), name);
    await page.locator(`svg[data-machine="${name}"]`).waitFor();
  }
});

test('every view fits a phone', async () => {
  const page = await open(url, PHONE);
  const views = {
    '': 'Needs you',
    plans: '6 completed',
    'plans/shop': 'Train',
    tasks: 'Write two',
    [`tasks/${task}`]: 'Attempt 1',
    machines: 'States',
  };
  for (const [address, text] of Object.entries(views)) {
    await page.goto('about:blank');
    await page.goto(`${url}#/${address}`);
    await sees(page, text);
    await expectFitsPhone(page);
  }
});

test("the theme follows the system's until one is chosen, which is remembered", async () => {
  const page = await open(url, { colorScheme: 'dark' });
  const isDark = async () =>
    Number(/\d+/.exec((await page.evaluate('getComputedStyle(document.body).backgroundColor')) as string)) < 128;
  expect(await isDark()).toBe(true);
  await press(page, 'Switch between light and dark');
  await page.reload();
  expect(await isDark()).toBe(false);
});

test('what is not there is said in words', async () => {
  const page = await open(`${url}#/tasks/task_zzz`);
  await sees(page, 'There is no task "task_zzz".');
  await page.goto(`${url}#/plans/${encodeURIComponent('../shop')}`);
  await sees(page, 'No plan named "../shop" has run.');
  await page.goto(`${url}#/%zz`);
  await sees(page, 'There is no such page.');
});

test('a damaged record is named, and the rest is still shown', async () => {
  const path = join(box.stateDir, 'tasks', task, 'state.json');
  const record = readFileSync(path);
  writeFileSync(path, '{');
  const page = await open(url);
  await sees(page.getByRole('alert'), `${path} is damaged`);
  await sees(card(page, 'Needs you'), 'signalbox land shop');
  writeFileSync(path, record);
});

test('without the token nothing is shown, and a server that has gone is noticed', async () => {
  const dashboard = await startDashboard(box);
  const stranger = await open(new URL(dashboard.url).origin);
  await sees(stranger, 'This address has no valid token.');
  expect(await stranger.locator('#app').textContent()).not.toContain('Shop');

  const page = await open(dashboard.url);
  await sees(page, 'Needs you');
  dashboard.child.kill('SIGINT');
  await sees(page, 'The server does not answer.');
});
