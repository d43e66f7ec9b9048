import { stateDirOf } from '../git/repository.js';
import { messageOf } from '../system/errors.js';
import { wakeSupervisor } from './process/discovery.js';
import { takeLock } from './process/lock.js';

const [commonDir = '', option] = process.argv.slice(2);

// A child's wrapper may have started this process, but it is no part of that child.
for (const name of ['CHILD', 'PARENT', 'TASK_ID']) delete process.env[`SIGNALBOX_${name}`];

if (option === '--wake') wakeSupervisor(commonDir);
else {
  const lock = await takeLock(commonDir, Number(option ?? 0)).catch((error: unknown) => {
    console.error(`signalbox: ${stateDirOf(commonDir)} could not be locked: ${messageOf(error)}`);
    process.exit(1);
  });
  if (lock) {
    process.on('uncaughtException', (error) => lock.fail(error));
    await import('./supervise.js').then(({ supervise }) => supervise(lock)).catch((error) => lock.fail(error));
  }
}
