import { findSecrets } from '../../system/secrets.js';
import type { FileChange } from '../diff.js';
import { pathMatcher } from './globs.js';
import { linesBeyond, linesOf, type GuardInput } from './input.js';

const LINK_MODE = '120000';
const MOST_LINK_HOPS = 40;
const KEY_BODY = /^[A-Za-z0-9+/]{64,76}$/m;

/** New secrets, conflict markers and links that leave the repository. */
export async function findHygieneFaults(input: GuardInput): Promise<string[]> {
  const allowsSecrets = pathMatcher(input.protocol.allow_secrets);
  const findings: string[] = [];
  const links = new Map<string, string>();
  for (const change of input.changes.filter(({ status }) => status !== 'deleted')) {
    if (!allowsSecrets(change.path)) {
      const wasAllowed = change.oldPath !== null && allowsSecrets(change.oldPath);
      for (const secret of await newSecrets(input, change, wasAllowed)) findings.push(secret);
    }
    if (hasConflict(change.added)) findings.push(`${change.path} has conflict markers`);
    if (change.mode === LINK_MODE) links.set(change.path, (await linesOf(input, 'after', change)).join('\n'));
  }
  const leaving = [...links.keys()].filter((path) => leavesRepository(path, links));
  return [...findings, ...leaving.map((path) => `${path} is a link that leaves the repository`)];
}

async function newSecrets(input: GuardInput, change: FileChange, wholeFile: boolean): Promise<string[]> {
  const added = change.added.join('\n');
  const own = (input.ownSecrets ?? []).filter((value) => added.includes(value));
  if (!wholeFile && own.length + findSecrets(added).length === 0 && !KEY_BODY.test(added)) return [];
  const lines = await linesOf(input, 'after', change);
  const fresh = new Set(linesBeyond(change.added, change.removed));
  // A coder can replace a private key's body and leave its BEGIN line, so the two lines after that count too.
  const isNew = (kind: string, line: number): boolean =>
    lines.slice(line - 1, kind === 'private key' ? line + 2 : line).some((text) => fresh.has(text.trim()));
  const known = findSecrets(lines.join('\n'));
  const others = lines.flatMap((text, index) =>
    own.some((value) => text.includes(value)) && !known.some(({ line }) => line === index + 1)
      ? { kind: 'from your environment or a copied file', line: index + 1 }
      : [],
  );
  return [...known, ...others]
    .filter(({ kind, line }) => wholeFile || isNew(kind, line))
    .map(({ kind, line }) => `${change.path}:${line} holds a secret (${kind})`);
}

function hasConflict(lines: string[]): boolean {
  const opening = lines.findIndex((line) => /^<{7}(?: |$)/.test(line));
  return opening >= 0 && lines.findLastIndex((line) => /^>{7}(?: |$)/.test(line)) > opening;
}

/** Resolves a path as the kernel would: `..` after a link goes up from the link's target, not from the link. */
function leavesRepository(path: string, links: Map<string, string>): boolean {
  const reached: string[] = [];
  const ahead = path.split('/');
  for (let hops = 0; ahead.length > 0 && hops < MOST_LINK_HOPS;) {
    const name = ahead.shift()!;
    if (name === '..') {
      if (reached.pop() === undefined) return true;
    } else if (name.toLowerCase() === '.git') return true;
    else if (name !== '' && name !== '.') {
      const target = links.get([...reached, name].join('/'));
      if (target === undefined) reached.push(name);
      else if (target.startsWith('/')) return true;
      else {
        ahead.unshift(...target.split('/'));
        hops++;
      }
    }
  }
  return false;
}
