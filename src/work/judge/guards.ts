import { DIFF_ARGUMENTS, parseDiff, type FileChange } from '../../checks/diff.js';
import { readingOnce, type GuardInput } from '../../checks/guards/input.js';
import { LARGEST_NEW_FILE_MB } from '../../checks/guards/strays.js';
import type { FrozenTask } from '../../store/blobs.js';
import { FaultError } from '../../system/errors.js';
import { describeCriterion, specOf } from '../agent/prompt.js';
import { copiedSecrets, secretsIn } from '../own-secrets.js';
import type { Resources } from '../resources.js';
import { findStrays } from './strays.js';

export interface Guarded {
  task: FrozenTask;
  start: string;
  commit: string;
  test: string | null;
  /** The files of other plans, relative to the repository's root. */
  otherPlans?: string[];
}

/** One character of a diff stands for at most three bytes of a file. */
const SMALL_DIFF_CHARS = (LARGEST_NEW_FILE_MB * 2 ** 20) / 3;

/** The changes, with stray files set apart so that no guard reads through them. */
async function readChanges(
  { git }: Resources,
  { task, start, commit }: Guarded,
): Promise<{ changes: FileChange[]; strays: string[] }> {
  if (start === commit) return { changes: [], strays: [] };
  const work = { start, commit, asked: [specOf(task), ...task.criteria.map(describeCriterion)].join('\n') };
  let diff: string;
  try {
    diff = await git.run([...DIFF_ARGUMENTS, start, commit]);
  } catch (error) {
    if (!(error instanceof FaultError && error.reason === 'change_too_large')) throw error;
    const added = await git.list(['diff-tree', '-r', '-z', '-M', '--name-only', '--diff-filter=A', start, commit]);
    const { findings } = await findStrays(git, { ...work, added, mayBeLarge: true });
    if (findings.length === 0) throw error;
    return { changes: [], strays: findings };
  }
  const changes = parseDiff(diff);
  const added = changes.flatMap(({ status, path }) => (status === 'added' ? path : []));
  const { findings, holds } = await findStrays(git, { ...work, added, mayBeLarge: diff.length > SMALL_DIFF_CHARS });
  return { changes: changes.filter(({ path }) => !holds(path)), strays: findings };
}

/** Reads all that the guards judge. */
export async function guardInput(resources: Resources, work: Guarded): Promise<GuardInput> {
  const { task, start, commit, test, otherPlans } = work;
  const { changes, strays } = await readChanges(resources, work);
  const readFile = readingOnce(changes, async (side, path) => {
    const name = `${side === 'before' ? start : commit}:${path}`;
    const { code, stdout } = await resources.git.attempt(['cat-file', 'blob', name]);
    return code === 0 ? stdout : null;
  });
  const { module, frozen, changesTests } = task;
  return {
    ...{ changes, strays, module, frozen, changesTests, otherPlans, readFile },
    protocol: task.setup.protocol,
    planFile: task.plan?.file ?? null,
    testCommand: test,
    ownSecrets: [...secretsIn(resources.privateEnv), ...copiedSecrets(task.setup)],
  };
}
