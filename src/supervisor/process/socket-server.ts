import { once } from 'node:events';
import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { FORMAT } from '../../store/format.js';
import { FaultError, isOutOfSpace, messageOf, Refusal } from '../../system/errors.js';
import { MAX_REQUEST_MEGABYTES, type Reply, type RequestName } from '../requests/types.js';

const MOST_REQUEST_BYTES = MAX_REQUEST_MEGABYTES * 2 ** 20;
const SILENT_CLIENT_MS = 60_000;

export type Answerer = (name: RequestName, body: object, id: string) => Promise<unknown>;
type Envelope = { format?: number; name: RequestName; body: object; id: string };

function refusalOf(error: unknown): Reply {
  const refuse = (code: string, hint: string, about = {}): Reply => ({
    refusal: { code, message: messageOf(error), hint, about },
  });
  if (error instanceof Refusal) return refuse(error.code, error.hint, error.about);
  if (error instanceof FaultError) return refuse(error.reason, 'Repair that, then try again.');
  if (isOutOfSpace(error))
    return refuse('disk_full', 'Free some space, then look at `signalbox job list` before you try again.');
  console.error(`signalbox: ${(error as Error).stack}`);
  return refuse(
    'internal_error',
    'This is a bug in Signalbox or a broken disk; supervisor.log in the state folder has the stack.',
  );
}

function serve(socket: Socket, answer: Answerer): void {
  const chunks: Buffer[] = [];
  const respond = async (): Promise<Reply> => {
    const { format, name, body, id } = JSON.parse(Buffer.concat(chunks).toString()) as Envelope;
    // Such a client, for example an MCP server that is older than the install, could not read the job that it starts.
    if (format !== FORMAT) {
      const message = 'Signalbox has been upgraded since this program started.';
      throw new Refusal('newer_format', message, 'Restart the program, and ask again. Nothing was changed.');
    }
    return { result: await answer(name, body, id) } as Reply;
  };
  socket.setTimeout(SILENT_CLIENT_MS, () => socket.destroy());
  socket.on('error', () => socket.destroy());
  socket.on('data', (chunk: Buffer) => (socket.bytesRead > MOST_REQUEST_BYTES ? socket.destroy() : chunks.push(chunk)));
  socket.on(
    'end',
    () =>
      void respond()
        .catch(refusalOf)
        .then((reply) => socket.end(JSON.stringify(reply))),
  );
}

/** Each connection carries one request and one reply, on a socket that only this user can reach. */
export async function listen(path: string, answer: Answerer): Promise<Server> {
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stat = lstatSync(folder);
  if (!stat.isDirectory() || stat.uid !== process.getuid?.() || (stat.mode & 0o077) !== 0) {
    throw new Error(`${folder} must be a folder that only you can open. Remove it.`);
  }
  rmSync(path, { force: true });
  const server = createServer({ allowHalfOpen: true }, (socket) => serve(socket, answer)).listen(path);
  await once(server, 'listening');
  return server;
}
