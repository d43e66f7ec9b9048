import type { FleetSettings } from '../config/protocol.js';
import { retiredFolder } from '../fleet/sent-steps.js';
import { messageOf } from '../system/errors.js';
import { listFolder } from '../system/files.js';
import type { Env } from '../system/home.js';
import type { Executor } from '../work/executor.js';
import type { EffectRuntime } from './runtime.js';

/** The latest job's environment. Clean-up runs after that job has ended, and still needs its logins. */
let lastEnv: Env = process.env;

/** The fleet's code is loaded only by a repository that has one. */
export async function openFleet(fleet: FleetSettings, env: Env): Promise<Executor> {
  lastEnv = env;
  return (await import('../fleet/executor.js')).fleetExecutor(fleet, env);
}

/** Ends the workflows and deletes the remote refs of fleet steps that are no longer needed. */
export async function tidyFleet({ commonDir, stateDir }: EffectRuntime): Promise<void> {
  try {
    if (listFolder(retiredFolder(stateDir)).length > 0)
      await (await import('../fleet/tidy.js')).tidy(commonDir, stateDir, lastEnv);
  } catch (error) {
    console.error(`signalbox: ${messageOf(error)}`);
  }
}
