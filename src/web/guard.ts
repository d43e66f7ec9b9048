import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, Refusal } from '../system/errors.js';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

export interface Listening {
  server: Server;
  port: number;
  /** As in `http://127.0.0.1:4000`. */
  origin: string;
  /** Also ends the connections that are open. */
  close: () => Promise<void>;
}

/** Listens on loopback only: on the port given, or on a free one. */
export async function listenOnLoopback(listener: RequestListener, wanted = 0): Promise<Listening> {
  const server = createServer(listener);
  try {
    await once(server.listen(wanted, '127.0.0.1'), 'listening');
  } catch (error) {
    const hint = 'Choose another with --port, or leave it out to get a free one.';
    throw new Refusal('port_unavailable', `Port ${wanted} cannot be used: ${messageOf(error)}`, hint);
  }
  const { port } = server.address() as AddressInfo;
  const close = (): Promise<void> =>
    new Promise((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  return { server, port, origin: `http://127.0.0.1:${port}`, close };
}

/**
 * Whether a request names this machine and comes from no other site's page. This is what stops DNS rebinding.
 * Any port will do in Host, since `ssh -L` may change it.
 */
export function isLocalRequest({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return LOOPBACK_HOST.test(host) && (origin === undefined || origin.toLowerCase() === `http://${host.toLowerCase()}`);
}

export const newToken = (): string => randomBytes(24).toString('base64url');

const hashed = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Takes the same time wherever the two differ. */
export const sameSecret = (given: string, expected: string): boolean =>
  timingSafeEqual(hashed(given), hashed(expected));

export function hasBearerToken({ headers: { authorization = '' } }: IncomingMessage, token: string): boolean {
  const given = /^bearer +(\S+)$/i.exec(authorization)?.[1];
  return given !== undefined && sameSecret(given, token);
}
