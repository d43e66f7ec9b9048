import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Repository } from '../../git/repository.js';
import { FORMAT } from '../../store/format.js';
import { Refusal } from '../../system/errors.js';
import { isDiskFull } from '../../system/files.js';
import { MAX_REQUEST_MEGABYTES, type Reply, type RequestName, type Requests } from '../requests/types.js';
import { diskFull, isOutdated, liveSupervisor, supervisorStarter, unavailable } from './discovery.js';

const TIMEOUT_MS = 45_000;

/** Null when the supervisor went away before it answered. */
async function exchange<Name extends RequestName>(path: string, message: string): Promise<Reply<Name> | null> {
  const socket = connect({ path, signal: AbortSignal.timeout(TIMEOUT_MS) });
  socket.end(message);
  try {
    return JSON.parse(await text(socket)) as Reply<Name>;
  } catch {
    return null;
  }
}

/** Sends a request, starting a supervisor if none runs. The answer comes once the result is stored. */
export async function request<Name extends RequestName>(
  { stateDir, commonDir }: Repository,
  name: Name,
  body: Requests[Name][0],
): Promise<Requests[Name][1]> {
  const message = JSON.stringify({ format: FORMAT, name, body, id: randomUUID() });
  if (Buffer.byteLength(message) > MAX_REQUEST_MEGABYTES * 2 ** 20) {
    const limit = `The request is larger than the limit of ${MAX_REQUEST_MEGABYTES} MB.`;
    throw new Refusal('request_too_large', limit, 'Split the work into smaller parts.');
  }
  const start = supervisorStarter(commonDir);
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(5)) {
    const supervisor = liveSupervisor(stateDir);
    if (!supervisor || isOutdated(supervisor)) {
      if (isDiskFull(commonDir)) throw diskFull(stateDir);
      start();
    } else {
      const reply = await exchange<Name>(supervisor.socket, message);
      if (reply && 'result' in reply) return reply.result;
      if (reply) throw new Refusal(reply.refusal.code, reply.refusal.message, reply.refusal.hint, reply.refusal.about);
    }
  }
  throw unavailable(stateDir);
}
