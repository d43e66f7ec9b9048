import { chromium } from 'playwright-core';
import which from 'which';

/** Starts the system's Chromium, without a window. */
export function launchChromium() {
  const names = [process.env.CHROMIUM ?? [], 'chromium', 'chromium-browser', 'google-chrome'].flat();
  const executablePath = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error('Chromium is needed. Install it, or name its program in CHROMIUM.');
  return chromium.launch({ executablePath });
}
