import { posix } from 'node:path';

export const PROTOCOL_PATH = '.signalbox/protocol.yml';

/** Whether a path or glob, as written, is relative and stays inside the repository. Links are not followed. */
export function staysInside(path: string): boolean {
  const normal = posix.normalize(path);
  return !/^(?:\/|~\/|[a-z]:[\\/]|\.\.(?:\/|$))|\0/i.test(normal);
}
