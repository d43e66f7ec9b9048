import { relative, resolve } from 'node:path';
import type { Protocol } from '../config/protocol.js';
import { readTextFile } from '../config/text-file.js';
import { codeOf, messageOf, Refusal } from '../system/errors.js';
import { createRedactor } from '../system/redact.js';
import { isFile, listPlanFiles, PLANS_FOLDER, type PlanFile } from './folder.js';
import { assertName, stemOf } from './names.js';
import { parsePlan } from './parse.js';
import { error, MAX_PLAN_MEGABYTES, problemLine, type ParsedPlan, type Plan } from './plan.js';

export { assertName };

/** Finds a plan's file, and gives its stem. One in the plans folder wins over a file such as `./deploy` that shares its name. */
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
  const name = stemOf(path);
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
