import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { launchChromium } from '../../test/web/support/chromium.js';
import { fabricateHistory } from '../support/history.js';
import { median } from '../support/numbers.js';
import { assertLanded, independentTasks, writePlan } from '../support/plan.js';
import { CLI, inScratch } from '../support/scratch.js';

const ROUNDS = 5;
const STEP_WIDTH = 25;

/** Runs in the page. Gives when each task was first shown as completed. */
function watchCompletions(count) {
  const seen = {};
  return new Promise((resolve) => {
    new MutationObserver(() => {
      for (const { hash } of document.querySelectorAll('a.tile.good')) seen[hash.split('/').at(-1)] ??= Date.now();
      if (Object.keys(seen).length === count) resolve(seen);
    }).observe(document.body, { subtree: true, childList: true, attributeFilter: ['class'] });
  });
}

async function openingTime(page, url, selector) {
  await page.goto('about:blank');
  await page.goto(url);
  const shown = await page.waitForFunction((part) => document.querySelector(part) && performance.now(), selector);
  return shown.jsonValue();
}

export default function dashboard({ sized, report }) {
  const jobs = sized(10_000);
  const tasks = independentTasks(sized(500)).map((task, index, all) => ({
    ...task,
    needs: index < STEP_WIDTH ? [] : [all[index - STEP_WIDTH].name],
  }));
  return inScratch({}, async (scratch) => {
    await fabricateHistory(scratch, jobs);
    const browser = await launchChromium();
    const server = spawn(process.execPath, [CLI, 'dashboard', '--json'], { cwd: scratch.repo, env: scratch.env });
    try {
      const { url } = JSON.parse(await once(server.stdout, 'data'));
      const page = await browser.newPage();
      await page.goto(`${url}#/plans/plan`);
      const completions = page.evaluate(watchCompletions, tasks.length);
      await page.getByRole('alert').waitFor();
      const { stdout } = scratch.signalbox('run', '--plan', writePlan(scratch, tasks), '--background', '--json');
      const seen = Object.entries(await completions);
      scratch.signalbox('job', 'wait', JSON.parse(stdout).job_id);
      assertLanded(scratch, tasks);

      const landedAt = (id) => JSON.parse(scratch.read(`repo/.git/signalbox/tasks/${id}/state.json`)).history.at(-1).at;
      const delays = seen.map(([id, at]) => at - landedAt(id)).sort((a, b) => a - b);
      const title = `dashboard at ${jobs} jobs and a plan of ${tasks.length}`;
      report(`${title}: from a landing to the page, median`, median(delays), { most: 1000, unit: ' ms' });
      report(`${title}: from a landing to the page, slowest`, delays.at(-1), { unit: ' ms' });

      const views = {
        overview: ['', '.entry'],
        plan: ['plans/plan', '.tile'],
        task: [`tasks/${seen[0][0]}`, '.current'],
      };
      for (const [name, [address, selector]] of Object.entries(views)) {
        const times = [];
        for (let round = 0; round < ROUNDS; round++)
          times.push(await openingTime(page, `${url}#/${address}`, selector));
        report(`${title}: to open the ${name} view`, Math.round(median(times)), { unit: ' ms' });
      }
    } finally {
      server.kill();
      await browser.close();
    }
  });
}
