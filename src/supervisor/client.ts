import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Repository } from '../git/repository.js';
import { build } from '../system/build.js';
import { Refusal } from '../system/errors.js';
import { readLogEnd } from '../system/log-file.js';
import { liveSupervisor, startSupervisor, supervisorLog } from './presence.js';
import type { Reply, RequestName, Requests } from './requests.js';

const PATIENCE_MS = 45_000;
const MOST_FAILED_STARTS = 3;

/** Null when the supervisor went away before it answered. */
async function exchange<Name extends RequestName>(path: string, name: Name, body: object): Promise<Reply<Name> | null> {
  const socket = connect({ path, signal: AbortSignal.timeout(PATIENCE_MS) });
  socket.end(JSON.stringify({ name, body }));
  try {
    return JSON.parse(await text(socket)) as Reply<Name>;
  } catch {
    return null;
  }
}

/** Sends a request, starting a supervisor if none runs. The answer comes once the result is stored. */
export async function request<Name extends RequestName>(
  repository: Repository,
  name: Name,
  body: Requests[Name][0],
): Promise<Requests[Name][1]> {
  let starting = false;
  let failedStarts = 0;
  for (
    const deadline = Date.now() + PATIENCE_MS;
    Date.now() < deadline && failedStarts < MOST_FAILED_STARTS;
    await sleep(5)
  ) {
    const supervisor = liveSupervisor(repository.stateDir);
    if (supervisor && supervisor.build < build().time) await exchange(supervisor.socket, 'retire', {});
    else if (supervisor) {
      const reply = await exchange(supervisor.socket, name, body);
      if (reply && 'result' in reply) return reply.result;
      if (reply) throw new Refusal(reply.refusal.code, reply.refusal.message, reply.refusal.hint, reply.refusal.about);
    } else if (!starting) {
      starting = true;
      startSupervisor(repository.commonDir, (code) => {
        starting = false;
        if (code !== 0) failedStarts++;
      });
    }
  }
  const log = supervisorLog(repository.stateDir);
  const cause = readLogEnd(log, 4096)
    .text.split('\n')
    .findLast((line) => line.startsWith('signalbox: '));
  const message = `The supervisor did not answer${cause ? `: ${cause.slice('signalbox: '.length)}` : '.'}`;
  throw new Refusal('supervisor_unavailable', message, `Check that the disk has room, read ${log}, and try again.`);
}
