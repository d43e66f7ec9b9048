import type { FleetSettings } from '../config/protocol.js';
import { retiredFolder } from '../fleet/ledger.js';
import { messageOf } from '../system/errors.js';
import { listFolder } from '../system/files.js';
import type { Env } from '../system/home.js';
import type { Executor } from '../work/executor.js';
import type { EffectRuntime } from './runtime.js';

/** Cleaning up outlasts the job whose logins it needs. */
let lastEnv: Env = process.env;

/** The fleet's code is loaded only by a repository that has one. */
export async function openFleet(fleet: FleetSettings, env: Env): Promise<Executor> {
  lastEnv = env;
  return (await import('../fleet/executor.js')).fleetExecutor(fleet, env);
}

/** Cleans up after the fleet's retired steps, if there are any. */
export async function tidyFleet({ commonDir, stateDir }: EffectRuntime): Promise<void> {
  try {
    if (listFolder(retiredFolder(stateDir)).length > 0)
      await (await import('../fleet/tidy.js')).tidy(commonDir, stateDir, lastEnv);
  } catch (error) {
    console.error(`signalbox: ${messageOf(error)}`);
  }
}
