import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, parse, relative, resolve } from 'node:path';
import type { Protocol } from '../config/protocol.js';
import { readTextFile } from '../config/text-file.js';
import { codeOf, messageOf, Refusal } from '../system/errors.js';
import { createRedactor } from '../system/redact.js';
import { assertName, isSafeName } from './names.js';
import { parsePlan } from './parse.js';
import { error, MAX_PLAN_MEGABYTES, problemLine, type ParsedPlan, type Plan } from './plan.js';

export { assertName };

const PLANS_FOLDER = '.signalbox/plans';

export interface PlanFile {
  name: string;
  path: string;
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

/** A file's stem. What a branch name cannot hold, such as the space in `My plan.md`, becomes a dash. */
function nameOf(path: string): string {
  const stem = parse(path).name.normalize();
  return isSafeName(stem) ? stem : stem.replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, '-').replaceAll(/^-|-$/g, '');
}

/** Where the plan of this name is kept, whether or not it exists yet. */
export function planPath(root: string, name: string): string {
  assertName('plan', name);
  return join(root, PLANS_FOLDER, `${name}.md`);
}

/** The plans under .signalbox/plans, by name. Proposals written by `heal` are not plans. */
export function listPlanFiles(root: string): PlanFile[] {
  const folder = join(root, PLANS_FOLDER);
  return (existsSync(folder) ? readdirSync(folder).sort() : [])
    .filter((file) => /^[^.].*(?<!\.proposed)\.md$/i.test(file))
    .map((file) => ({ name: nameOf(file), path: join(folder, file) }))
    .filter(({ name, path }) => isSafeName(name) && isFile(path));
}

/** Finds a plan by its name or its path. A stored plan wins over a file such as `./deploy` that shares its name. */
export function locatePlan(root: string, cwd: string, fileOrName: string): PlanFile {
  const stored = listPlanFiles(root);
  const path =
    stored.find(({ name }) => name === fileOrName)?.path ??
    [resolve(cwd, fileOrName), resolve(root, fileOrName)].find(isFile) ??
    stored.find(({ name }) => `${name}.md` === fileOrName)?.path;
  if (path === undefined) {
    const known = stored
      .slice(0, 10)
      .map(({ name }) => name)
      .join(', ');
    const hint = `Give the path of a Markdown file, or the name of a plan in ${PLANS_FOLDER}${known && ` (${known})`}.`;
    throw new Refusal('plan_not_found', `There is no plan "${fileOrName}".`, hint);
  }
  const name = nameOf(path);
  assertName('plan', name);
  return { name, path };
}

/** Reads and parses a plan's file. One that is too large or is not text gives a problem, like any other flaw. */
export function readPlan(path: string, protocol?: Protocol): ParsedPlan {
  let source: string;
  try {
    source = readTextFile(path, MAX_PLAN_MEGABYTES);
  } catch (cause) {
    if (codeOf(cause) === 'ENOENT') {
      throw new Refusal('plan_not_found', `There is no file ${path}.`, 'Restore it, or give the path it has now.');
    }
    const remedy = `Save it as UTF-8 text of at most ${MAX_PLAN_MEGABYTES} MB.`;
    const problem = error(1, `The plan cannot be read: ${messageOf(cause)}.`, remedy);
    return { plan: { title: '', intro: '', tasks: [] }, problems: [problem] };
  }
  return parsePlan(source, protocol);
}

/** A plan, or a refusal with all its problems. Its file is named as seen from `cwd`. */
export function readValidPlan(path: string, protocol: Protocol, cwd: string, redact = createRedactor([])): Plan {
  const { plan, problems } = readPlan(path, protocol);
  if (problems.every(({ severity }) => severity !== 'error')) return plan;
  const lines = problems.map((problem) => problemLine({ ...problem, file: relative(cwd, path) }));
  throw new Refusal(
    'invalid_plan',
    redact(lines.join('\n')),
    'Correct the plan, then run it again. Nothing of it has started.',
  );
}
