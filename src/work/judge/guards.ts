import type { ValidatorResult } from '../../../machines/schemas.js';
import { DIFF_ARGUMENTS, parseDiff } from '../../checks/diff.js';
import { runGuards } from '../../checks/guards/index.js';
import type { FrozenTask } from '../../store/blobs.js';
import { copiedSecrets, secretsIn } from '../own-secrets.js';
import type { Resources } from '../resources.js';

export async function guardResults(
  resources: Resources,
  task: FrozenTask,
  start: string,
  commit: string,
  testCommand: string | null,
): Promise<ValidatorResult[]> {
  const { git } = resources;
  const changes = start === commit ? [] : parseDiff(await git.run([...DIFF_ARGUMENTS, start, commit]));
  const readFile = async (side: 'before' | 'after', path: string): Promise<string | null> => {
    const { code, stdout } = await git.attempt(['cat-file', 'blob', `${side === 'before' ? start : commit}:${path}`]);
    return code === 0 ? stdout : null;
  };
  const { module, frozen } = task;
  return runGuards({
    changes,
    protocol: task.setup.protocol,
    module,
    frozen,
    planFile: task.plan?.file ?? null,
    testCommand,
    ownSecrets: [...secretsIn(resources.privateEnv), ...copiedSecrets(task.setup)],
    readFile,
  });
}
