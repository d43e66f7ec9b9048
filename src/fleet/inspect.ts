import type { FleetSettings } from '../config/protocol.js';
import type { Repository } from '../git/repository.js';
import { Refusal, type FaultError } from '../system/errors.js';
import { signalboxHome, type Env } from '../system/home.js';
import { liveWorkers, outageOf } from './connection.js';
import { linkTo } from './link.js';

/** The workers that have joined. Refuses, with the remedy, if the SDK, the server or the remote is out of reach. */
export async function inspectFleet({ root, commonDir }: Repository, fleet: FleetSettings, env: Env): Promise<string[]> {
  const { client, remote } = linkTo(commonDir, { fleet, root, home: signalboxHome(env) }, env);
  const workers = await liveWorkers(client, fleet).catch((error: unknown) => {
    const message = `The Temporal server at ${fleet.address} does not answer (${outageOf(error, fleet.address)}).`;
    throw new Refusal('fleet_unreachable', message, 'Start it, or correct `fleet.address`.');
  });
  await remote.list().catch((error: FaultError) => {
    throw new Refusal(error.reason, error.message, 'Add the remote, or correct `fleet.remote`.');
  });
  return workers;
}
