import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { stateDirOf } from '../git/repository.js';
import { messageOf } from '../system/errors.js';
import { wakeSupervisor } from './presence.js';

const [commonDir = '', option] = process.argv.slice(2);

// A child's wrapper may have started this process, but it is no part of that child.
for (const name of ['CHILD', 'PARENT', 'TASK_ID']) delete process.env[`SIGNALBOX_${name}`];

if (option === '--wake') wakeSupervisor(commonDir);
else {
  try {
    // The kernel frees this lock when its holder dies, so takeover needs no waiting and no guessing.
    const lock = openSync(join(stateDirOf(commonDir), 'supervisor.lock'), 'a');
    if (tryLock(lock)) await (await import('./supervise.js')).supervise(commonDir, () => closeSync(lock));
  } catch (error) {
    console.error(`signalbox: ${messageOf(error)}`);
    process.exit(1);
  }
}
