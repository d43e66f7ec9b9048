import { lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { readReflog, reflogEnd } from '../../git/reflog.js';
import { parseSettings, runsAProgram, userSettingsFiles } from '../../git/settings.js';
import { digest } from '../../system/digest.js';
import { FaultError } from '../../system/errors.js';
import { listFolder, readText, unlessMissing } from '../../system/files.js';
import { once } from '../once.js';
import type { Resources } from '../resources.js';

const MOST_NAMED = 20;
const MOST_HOOK_BYTES = 256 * 1024;

/** The hooks, git settings and branches that an unconfined coder should not change, to compare before and after. */
const observedSchema = z.object({
  at: z.number(),
  hooks: z.record(z.string(), z.string()),
  settings: z.record(z.string(), z.string()),
  /** How long each branch's reflog is. */
  reflogs: z.record(z.string(), z.number()),
});

type Observed = z.infer<typeof observedSchema>;

async function look(resources: Resources, branches: string[]): Promise<Observed> {
  const reflogs: Observed['reflogs'] = {};
  for (const branch of branches)
    reflogs[branch] = await reflogEnd(resources.git, resources.repository.commonDir, `refs/heads/${branch}`);
  const { hooksFolder } = resources.setup;
  const hooks = listFolder(hooksFolder).flatMap((name) => {
    const path = join(hooksFolder, name);
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile() || name.endsWith('.sample')) return [];
    // A large hook, such as a compiled program, is not read: any write changes its ctime.
    return [[path, digest([stat.mode, stat.size > MOST_HOOK_BYTES ? stat.ctimeMs : readText(path)])] as const];
  });
  const files = [join(resources.repository.commonDir, 'config'), ...userSettingsFiles(resources.git.env)];
  return {
    at: Date.now(),
    hooks: Object.fromEntries(hooks),
    settings: Object.fromEntries(files.map((file) => [file, readText(file) ?? ''])),
    reflogs,
  };
}

const differing = (one: Record<string, string>, other: Record<string, string>): string[] =>
  Object.keys({ ...one, ...other }).filter((key) => one[key] !== other[key]);

const named = (items: string[]): string =>
  items.slice(0, MOST_NAMED).join(', ') + (items.length > MOST_NAMED ? ` and ${items.length - MOST_NAMED} more` : '');

/** Gives the changes that make git run a program, and notes the others. Values may be secret, and are left out. */
async function changedSettings(resources: Resources, before: Observed, after: Observed): Promise<string[]> {
  const dangerous: string[] = [];
  for (const file of differing(before.settings, after.settings)) {
    const [old, now] = await Promise.all(
      [before, after].map(({ settings }) => parseSettings(resources.git, settings[file] ?? '')),
    );
    if (!old || !now) {
      dangerous.push(`${file} can no longer be read.`);
      continue;
    }
    const changed = [...old, ...now].filter((each) => old.includes(each) !== now.includes(each));
    const keys = (settings: string[]): string => named([...new Set(settings.map((each) => each.split('\n')[0] ?? ''))]);
    if (changed.some(runsAProgram)) dangerous.push(`${keys(changed.filter(runsAProgram))} changed in ${file}.`);
    else if (changed.length > 0) resources.note(`While the coder ran unconfined, ${keys(changed)} changed in ${file}.`);
  }
  return dangerous;
}

/** Notes the files that changed in the user's checkout. It halts nothing, since the user may have edited them. */
async function noteEditedFiles(resources: Resources, since: number): Promise<void> {
  const { root } = resources.setup;
  const status = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];
  const { stdout } = await resources.git.in(root, { GIT_OPTIONAL_LOCKS: '0' }).attempt(status);
  // For a deleted file, use the ctime of the nearest folder that still exists.
  const changedAt = (path: string): number => unlessMissing(() => lstatSync(path).ctimeMs) ?? changedAt(dirname(path));
  const edited = stdout
    .split('\0')
    .flatMap((entry) => entry.slice(3) || [])
    .filter((path) => changedAt(join(root, path)) >= since);
  if (edited.length > 0)
    resources.note(`While the coder ran unconfined, it or you changed these in ${root}: ${named(edited)}.`);
}

/**
 * Detects afterwards what confinement would have prevented. The coder must run with `env`, which marks its entries in
 * git's reflog, so that a person's commits are not blamed on it. `breach` then gives the reason to halt, if any.
 */
export async function watchUnconfined(
  resources: Resources,
  taskId: string,
  branches: string[],
  isolated: boolean,
): Promise<{ env: Record<string, string>; breach(): Promise<FaultError | null> }> {
  const before = await once(resources, 'surroundings', observedSchema, () => look(resources, branches));
  const email = `${taskId}@signalbox.invalid`;
  const breach = async (): Promise<FaultError | null> => {
    const after = await look(resources, []);
    const moved: string[] = [];
    for (const [branch, offset] of Object.entries(before.reflogs)) {
      const moves = await readReflog(resources.git, resources.repository.commonDir, `refs/heads/${branch}`, offset);
      const move = moves.find((each) => each.email === email && each.from !== each.to);
      if (move) moved.push(`The coder moved ${branch} from ${move.from}, past the gates.`);
    }
    const hooks = differing(before.hooks, after.hooks).map((path) => `The hook ${path} changed.`);
    const found = [...moved, ...hooks, ...(await changedSettings(resources, before, after))];
    // Skipped if a hook or setting changed: `git status` could run a program that the coder just configured.
    if (isolated && found.length === moved.length) await noteEditedFiles(resources, before.at);
    if (found.length === 0) return null;
    const remedy = 'Nothing was undone. Put back what you did not mean to change, then retry.';
    return new FaultError('repository_changed', `While the coder ran unconfined:\n${found.join('\n')}\n${remedy}`);
  };
  return { env: { GIT_COMMITTER_EMAIL: email }, breach };
}
