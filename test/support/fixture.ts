// A sandbox's repository, state and worktrees as one JSON file that names nothing of the machine that made it.
import { isUtf8 } from 'node:buffer';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { bootId } from '../../src/system/process-identity.js';
import type { Sandbox } from './sandbox.js';

export const HERE = '@SANDBOX@';
const KEPT = /^(repo|home\/\.signalbox)\//;
const LEFT_OUT =
  /^(home\/\.signalbox\/keys|repo\/\.git\/(hooks|logs|description|info|signalbox\/(supervisor\.|expired)))/;

/** By path: a text, other bytes, or null for a folder. */
type Files = Record<string, string | { base64: string } | null>;

export function pack(box: Sandbox): string {
  const files: Files = {};
  for (const entry of readdirSync(box.folder, { recursive: true, withFileTypes: true })) {
    const path = relative(box.folder, join(entry.parentPath, entry.name));
    if (!KEPT.test(path) || LEFT_OUT.test(path)) continue;
    const bytes = entry.isFile() ? readFileSync(join(box.folder, path)) : null;
    const isText = bytes && isUtf8(bytes) && !bytes.includes(0);
    files[path] = bytes && (isText ? bytes.toString().replace(/ +$/, '') : { base64: bytes.toString('base64') });
  }
  const sorted = Object.fromEntries(Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1)));
  return neutral(box, `${JSON.stringify(sorted, null, 1)}\n`);
}

/** Stacks name the build, and the files of children name Node and the boot. */
export function neutral(box: Sandbox, text: string): string {
  const placeless = text
    .replaceAll(box.folder, HERE)
    .replaceAll(dirname(box.cli), '/signalbox/dist')
    .replaceAll(process.execPath, 'node');
  return bootId() ? placeless.replaceAll(bootId(), 'an-earlier-boot') : placeless;
}

export function unpack(box: Sandbox, packed: string): void {
  rmSync(box.repo, { recursive: true });
  for (const [name, content] of Object.entries(JSON.parse(packed.replaceAll(HERE, box.folder)) as Files)) {
    const path = join(box.folder, name);
    mkdirSync(content === null ? path : dirname(path), { recursive: true });
    if (content !== null)
      writeFileSync(path, typeof content === 'string' ? content : Buffer.from(content.base64, 'base64'));
  }
}
