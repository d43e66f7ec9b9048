import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { assertName, isSafeName, stemOf } from './names.js';

export const PLANS_FOLDER = '.signalbox/plans';

export interface PlanFile {
  name: string;
  path: string;
}

export const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

/** Where the plan of this name is kept, whether or not it exists yet. */
export function planPath(root: string, name: string): string {
  assertName('plan', name);
  return join(root, PLANS_FOLDER, `${name}.md`);
}

/** The plans under .signalbox/plans, by their stems. Proposals written by `heal` are not plans. */
export function listPlanFiles(root: string): PlanFile[] {
  const folder = join(root, PLANS_FOLDER);
  return (existsSync(folder) ? readdirSync(folder).sort() : [])
    .filter((file) => /^[^.].*(?<!\.proposed)\.md$/i.test(file))
    .map((file) => ({ name: stemOf(file), path: join(folder, file) }))
    .filter(({ name, path }) => isSafeName(name) && isFile(path));
}
