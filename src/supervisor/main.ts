import { stateDirOf } from '../git/repository.js';
import { messageOf } from '../system/errors.js';
import { wakeSupervisor } from './process/discovery.js';
import { takeLock } from './process/lock.js';

/** The engine's code is loaded only with the lock in hand, so that a process that does not get it exits sooner. */
async function start(commonDir: string, failures: number, onlyAdopts: boolean): Promise<void> {
  const lock = await takeLock(commonDir, failures).catch((error: unknown) => {
    console.error(`signalbox: ${stateDirOf(commonDir)} could not be locked: ${messageOf(error)}`);
    process.exit(1);
  });
  if (!lock || onlyAdopts) return;
  process.on('uncaughtException', (error) => lock.fail(error));
  await import('./supervise.js').then(({ supervise }) => supervise(lock)).catch((error) => lock.fail(error));
}

const [commonDir = '', option] = process.argv.slice(2);

// A coder's wrapper may have started this process. If it kept that coder's variables, ending the coder would end it too.
for (const name of ['CHILD', 'PARENT', 'TASK_ID']) delete process.env[`SIGNALBOX_${name}`];

if (option === '--wake') wakeSupervisor(commonDir);
else void start(commonDir, Number(option) || 0, option === '--adopt');
