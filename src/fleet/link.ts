import type { Client } from '@temporalio/client';
import type { FleetSettings } from '../config/protocol.js';
import type { Env } from '../system/home.js';
import { clientFor } from './connection.js';
import type { SentStep } from './sent-steps.js';
import { Remote } from './remote.js';
import { findSdk, type Sdk } from './sdk.js';

/** How a supervisor reaches its workers: Temporal schedules the steps, and the git remote carries their data. */
export interface FleetLink {
  fleet: FleetSettings;
  sdk: Sdk;
  client: Client;
  remote: Remote;
}

export function linkTo(
  commonDir: string,
  { fleet, home, root }: Pick<SentStep, 'fleet' | 'home' | 'root'>,
  env: Env,
): FleetLink {
  const sdk = findSdk(home, 'supervisor');
  return { fleet, sdk, client: clientFor(sdk, fleet, env), remote: new Remote({ root, commonDir }, fleet.remote, env) };
}
