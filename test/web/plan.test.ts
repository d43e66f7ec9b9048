import { afterEach, expect, test } from '@jest/globals';
import { startDashboard } from '../support/dashboard.js';
import { sandboxes, waitFor } from '../support/sandbox.js';
import { browserPages, card, expectFitsPhone, PHONE, press, sees } from './support/browser.js';
import { hold, planOf, release, whileHeld } from './support/work.js';

const open = browserPages();
const sandbox = sandboxes(afterEach);

// `page` gets it right only when it is given guidance.
const CODER = `echo "Working on $SIGNALBOX_TASK_NAME"
${whileHeld('$SIGNALBOX_TASK_NAME')}
if [ "$SIGNALBOX_TASK_NAME" = page ] && ! grep -q 'Say done'; then word=draft; else word=done; fi
echo "$word" > "$SIGNALBOX_TASK_NAME.txt"`;

// Only the train's tree has both files, so only its test is held.
const TEST = `if [ -e api.txt ] && [ -e docs.txt ]; then ${whileHeld('train')}; fi`;

test('the dashboard follows a plan from an empty repository to its last landing, with no reload', async () => {
  const box = sandbox({ coder: CODER, protocol: { delivery: 'merge', test: TEST } });
  box.commit({
    'shop.md': planOf('Shop', { schema: [], api: ['schema'], docs: ['schema'], page: ['api'], ship: ['page', 'docs'] }),
  });
  hold(box, 'schema', 'api', 'docs', 'page', 'train');
  const page = await open((await startDashboard(box)).url, { permissions: ['clipboard-read', 'clipboard-write'] });
  let loads = 0;
  page.on('load', () => loads++);
  const tile = (name: string) => card(page, 'Dependencies').getByLabel(name, { exact: true });
  const lit = (state: string) => page.locator(`.current[data-state="${state}"]`).waitFor();

  await sees(page, 'Nothing has run here yet');
  await box.run(['run', '--plan', 'shop.md', '--background']);
  await card(page, 'Running').getByRole('link', { name: 'Shop' }).click();
  await tile('ship: pending').waitFor();
  expect(await card(page, 'Dependencies').locator('polygon').count()).toBe(5);

  await tile('schema: coding').click();
  await lit('coding');
  await sees(card(page, 'Log'), 'Working on schema');
  await box.killSupervisor();
  await waitFor(() => box.supervisor, 'the open page to start the next supervisor');
  release(box, 'schema');
  await lit('done.merged');

  await page.goBack();
  await Promise.all([tile('api: coding').waitFor(), tile('docs: coding').waitFor()]);
  await waitFor(() => box.launches === 3, 'both coders to start');
  release(box, 'api');
  await tile('api: completed').waitFor();
  release(box, 'docs');
  await sees(card(page, 'Train').locator('[aria-current]'), 'gating');
  await sees(card(page, 'Train'), 'docs');
  release(box, 'train');
  await tile('docs: completed').waitFor();
  release(box, 'page');
  await tile('page: blocked').waitFor();
  await sees(page.locator('.heading'), 'failed');

  await page.getByRole('link', { name: 'Overview' }).click();
  await card(page, 'Needs you').getByRole('button', { name: /^Copy/ }).click();
  await sees(card(page, 'Needs you'), 'Copied');
  const copied = (await page.evaluate('navigator.clipboard.readText()')) as string;
  expect(copied).toMatch(/^signalbox run --retry task_\w+ '<guidance>'$/);
  await sees(card(page, 'Recent outcomes').getByRole('listitem').first(), 'Shop');

  await card(page, 'Needs you').getByRole('link', { name: 'Write page' }).click();
  await lit('halted.blocker');
  const attempts = card(page, 'Attempts');
  await sees(attempts.getByRole('listitem').first(), 'blocker');
  await press(attempts, 'Diff');
  await sees(attempts, '+draft');
  await press(attempts, 'Output');
  await sees(attempts, 'Working on page');

  await box.run([...copied.split(' ').slice(1, 4), 'Say done', '--background']);
  await lit('done.merged');
  await press(attempts, 'Prompt');
  await sees(attempts, 'Say done');
  await press(attempts, 'Attempt 1');
  expect(await attempts.getByLabel('Prompt').textContent()).not.toContain('Say done');

  await page.getByRole('link', { name: 'shop', exact: true }).click();
  await sees(page.locator('.heading'), '5 completed');
  await sees(page.locator('.heading'), 'on the base branch');
  const row = card(page, 'Timeline').getByRole('listitem').filter({ hasText: 'docs' });
  const phases = await row.getByRole('img').evaluateAll((bars) => bars.map((bar) => bar.title.split(' ')[0]));
  expect(phases).toEqual(['preparing', 'coding', 'judging', 'landing']);
  expect(box.git('show', 'main:ship.txt')).toBe('done');
  expect(loads).toBe(0);
});

test('a plan of 500 tasks is shown whole, by steps, and fits a phone', async () => {
  const name = (index: number) => `t${index}`;
  const needs = (index: number) => (index === 0 ? [] : [name(Math.max(0, index - 50))]);
  const tasks = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [name(index), needs(index)]));
  const box = sandbox({ coder: CODER, files: { 'big.md': planOf('Big', tasks) } });
  hold(box, 't0');
  await box.run(['run', '--plan', 'big.md', '--background']);
  const page = await open(`${(await startDashboard(box)).url}#/plans/big`, PHONE);
  const graph = card(page, 'Dependencies');

  await graph.getByLabel('t0: coding').waitFor();
  expect(await graph.locator('.tile').count()).toBe(500);
  expect(await graph.getByRole('listitem').count()).toBe(11);
  await graph.getByLabel('t499: pending').hover();
  await sees(graph, 'It needs t449.');
  await press(card(page, 'Timeline'), 'in progress');
  await waitFor(async () => (await card(page, 'Timeline').locator('.track').count()) === 1);
  await expectFitsPhone(page);
});
