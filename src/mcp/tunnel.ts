import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { Refusal } from '../system/errors.js';
import { plain } from '../system/text.js';
import { listenOnLoopback } from '../web/guard.js';
import type { WatchLinks } from '../web/watch.js';

const START_MS = 30_000;
/** The tunnel's address. `api.` is excluded because cloudflared prints that host in its errors. */
const ADDRESS = /https:\/\/(?!api\.)[a-z0-9-]+\.trycloudflare\.com/;

/**
 * Starts a Cloudflare quick tunnel to a separate port that serves only the watch pages.
 * The returned function gives the tunnel's origin, or null once cloudflared has ended.
 */
export async function openTunnel(links: WatchLinks, closing: AbortSignal): Promise<() => string | null> {
  const pages = await listenOnLoopback((request, response) => {
    if (!links.handle(request, response)) response.writeHead(404).end();
  });
  const child = execa('cloudflared', ['tunnel', '--no-autoupdate', '--url', pages.origin], {
    stdin: 'ignore',
    all: true,
    buffer: false,
    reject: false,
    cancelSignal: closing,
  });
  const tooSlow = setTimeout(() => child.kill(), START_MS);
  let origin: string | null = null;
  let lastLine = '';

  return new Promise((resolve, reject) => {
    createInterface(child.all).on('line', (line) => {
      lastLine = line || lastLine;
      origin ??= ADDRESS.exec(line)?.[0] ?? null;
      if (!origin) return;
      clearTimeout(tooSlow);
      resolve(() => origin);
    });
    void child.then(async ({ code }) => {
      clearTimeout(tooSlow);
      if (origin && !closing.aborted) console.error('! cloudflared has ended, and its links with it. Jobs carry on.');
      origin = null;
      await pages.close();
      const message =
        code === 'ENOENT'
          ? 'cloudflared is not on the PATH.'
          : `cloudflared gave no address. ${plain(lastLine)}`.trim();
      const hint = 'Install cloudflared and check that it can reach the internet, or leave out --tunnel.';
      reject(new Refusal('tunnel_failed', message, hint));
    });
  });
}
