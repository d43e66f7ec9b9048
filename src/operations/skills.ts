import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { AgentName } from '../config/protocol.js';
import { digest } from '../system/digest.js';
import { readText } from '../system/files.js';
import type { Env } from '../system/home.js';

const SHIPPED = new URL('../skills/', import.meta.url);
const SEAL = /\n<!-- signalbox \w+ -->\n$/;

export interface InstalledSkill {
  name: string;
  path: string;
  /** `edited`: the file there is not as Signalbox wrote it, and is left alone. */
  outcome: 'installed' | 'updated' | 'unchanged' | 'edited';
}

/** Appends a digest of the text. It tells an older skill of ours, which may be replaced, from one that the user edited. */
const sealed = (text: string): string => `${text}\n<!-- signalbox ${digest(text)} -->\n`;

/** Claude Code has a folder of its own, and the other agents share one. With no agent known, both are filled. */
export function skillFolders(agent: AgentName | undefined, root: string | null, env: Env): string[] {
  const claude = root ? join(root, '.claude') : env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const shared = join(root ?? homedir(), '.agents');
  const known = agent !== undefined && agent !== 'command' && agent !== 'external';
  return (known ? [agent === 'claude' ? claude : shared] : [claude, shared]).map((folder) => join(folder, 'skills'));
}

function install(name: string, folder: string, force: boolean): InstalledSkill {
  const path = join(folder, name, 'SKILL.md');
  const wanted = sealed(readFileSync(new URL(`${name}/SKILL.md`, SHIPPED), 'utf8'));
  const found = readText(path)?.replaceAll('\r\n', '\n');
  if (found === wanted) return { name, path, outcome: 'unchanged' };
  if (found !== undefined && !force && found !== sealed(found.replace(SEAL, '')))
    return { name, path, outcome: 'edited' };
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, wanted);
  return { name, path, outcome: found === undefined ? 'installed' : 'updated' };
}

export function installSkills(folders: string[], force = false): InstalledSkill[] {
  const names = readdirSync(SHIPPED).filter((name) => name.startsWith('signalbox-'));
  return folders.flatMap((folder) => names.map((name) => install(name, folder, force)));
}
