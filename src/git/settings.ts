import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../system/home.js';
import type { Git } from './git.js';

/** The files that hold the user's own git settings, whether or not they exist. */
export function userSettingsFiles({ GIT_CONFIG_GLOBAL: named, HOME: home, XDG_CONFIG_HOME: xdg }: Env): string[] {
  const folder = xdg || (home && join(home, '.config'));
  const files = named ? [named] : [home && join(home, '.gitconfig'), folder && join(folder, 'git', 'config')];
  // People turn these off by naming /dev/null.
  return files.flatMap((file) => (file && statSync(file, { throwIfNoEntry: false })?.isFile() !== false ? file : []));
}

/** The settings in a config file's text, each as `key\nvalue`. Null if git cannot read it. */
export async function parseSettings(git: Git, text: string): Promise<string[] | null> {
  // git runs outside the repository, since it would refuse to start there if that repository's config is broken.
  const outside = git.in('/', { GIT_CONFIG_GLOBAL: '/dev/null' });
  const { code, stdout } = await outside.attempt(['config', '--file', '-', '--list', '-z'], { input: text });
  return code === 0 ? stdout.split('\0').filter(Boolean) : null;
}

const RUNS_A_PROGRAM = [
  /^core\.(hookspath|fsmonitor|sshcommand|editor|pager|askpass|gitproxy|alternaterefscommand)\n/,
  /^(filter|hook|include|includeif|pager)\./,
  /^(diff\.external|sequence\.editor|interactive\.difffilter|gpg\.ssh\.defaultkeycommand)\n/,
  /^[^\n]*\.(cmd|command|textconv|driver|program|helper|uploadpack|receivepack)\n/,
  /^(alias|submodule)\.[^\n]*\n!/,
];

export const runsAProgram = (setting: string): boolean => RUNS_A_PROGRAM.some((pattern) => pattern.test(setting));
