import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { launchChromium } from './chromium.js';

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

/**
 * Gives an opener of pages in the system's Chromium. A test fails if its page throws, breaks its content security
 * policy, opens a dialog or asks another server for anything.
 */
export function browserPages(): (url: string, options?: BrowserContextOptions) => Promise<Page> {
  let browser: Browser;
  const faults: string[] = [];
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  return async (url, options) => {
    const page = await (await browser.newContext(options)).newPage();
    page.setDefaultTimeout(40_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(`A dialog: ${dialog.message()}`));
    page.on('console', (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
    page.on(
      'request',
      (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
    );
    await page.goto(url);
    return page;
  };
}

export const card = (page: Page, name: string): Locator => page.getByRole('region', { name, exact: true });

/** Waits until the text is shown there. */
export const sees = (within: Page | Locator, text: string | RegExp): Promise<void> =>
  within.getByText(text).first().waitFor();

export const press = (within: Page | Locator, name: string): Promise<void> =>
  within.getByRole('button', { name, exact: true }).click();

export async function expectFitsPhone(page: Page): Promise<void> {
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  expect([page.url(), await page.evaluate('document.documentElement.scrollWidth')]).toEqual([
    page.url(),
    PHONE.viewport.width,
  ]);
}
