import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { browserPages, sees } from './support/browser.js';

const open = browserPages();

test('the inspector redraws when a machine changes, and says why one does not load', async () => {
  mkdirSync('.cache', { recursive: true });
  const folder = mkdtempSync('.cache/machines-');
  cpSync('machines', folder, { recursive: true });
  const path = join(folder, 'train/chart.ts');
  const source = readFileSync(path, 'utf8');
  const inspector = spawn(process.execPath, ['scripts/inspect.js', folder], { stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    const [url] = String(await once(inspector.stdout, 'data')).split('\n');
    const page = await open(`${url}/train`);
    await page.locator('[data-state="gating"]').waitFor();
    expect(await page.getByRole('navigation').textContent()).toBe('Machines');

    writeFileSync(path, `${source} {`);
    await sees(page.getByRole('alert'), 'train/chart.ts');
    writeFileSync(path, source.replaceAll('gating', 'proving'));
    await page.locator('[data-state="proving"]').waitFor();
  } finally {
    inspector.kill();
    rmSync(folder, { recursive: true });
  }
});
