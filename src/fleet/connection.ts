import type { Client } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import type { FleetSettings } from '../config/protocol.js';
import { digest } from '../system/digest.js';
import { messageOf, Refusal } from '../system/errors.js';
import type { Env } from '../system/home.js';
import type { Sdk } from './sdk.js';

const CALL_MS = 10_000;
/** A waiting worker renews its poll every minute. */
const POLL_MS = 90_000;
const WORKFLOW_QUEUE = 1;

/** gRPC's codes for answers that no waiting will change. */
const REFUSALS: Record<number, string> = {
  3: 'Correct `fleet` in .signalbox/protocol.yml.',
  5: 'Create the namespace, or correct `fleet.namespace`.',
  7: 'Check that the API key or certificate may use this namespace.',
  12: 'Check that `fleet.address` names a Temporal server.',
  16: 'Set TEMPORAL_API_KEY or the TEMPORAL_TLS_* variables.',
};

/** TLS, API key and headers come from the variables and the profile that Temporal's own clients read. */
export function connectionOptions(
  sdk: Sdk,
  { address }: FleetSettings,
  env: Env,
): ClientConnectConfig['connectionOptions'] {
  try {
    const overrideEnvVars = env as Record<string, string>;
    return {
      ...sdk.load('@temporalio/envconfig').loadClientConnectConfig({ overrideEnvVars }).connectionOptions,
      address,
    };
  } catch (error) {
    // Only the first line is kept: the parser's message goes on to quote the file, which may hold a key.
    const message = `Temporal's client settings cannot be read: ${messageOf(error).split('\n')[0]}.`;
    throw new Refusal('fleet_bad_settings', message, 'Correct the TEMPORAL_* variables or temporal.toml.');
  }
}

const clients = new Map<string, Client>();

/** One client for each server and login. It connects when it is first used. */
export function clientFor(sdk: Sdk, fleet: FleetSettings, env: Env): Client {
  const options = connectionOptions(sdk, fleet, env);
  const key = digest([options, fleet.namespace]);
  const known = clients.get(key);
  if (known) return known;
  const { Client, Connection } = sdk.load('@temporalio/client');
  // By default the SDK's retries hide an outage for half a minute, and gRPC takes up to two
  // minutes to reconnect after one.
  const settings = { interceptors: [], channelArgs: { 'grpc.max_reconnect_backoff_ms': 2000 } };
  const client = new Client({ connection: Connection.lazy({ ...options, ...settings }), namespace: fleet.namespace });
  clients.set(key, client);
  return client;
}

export const withCallDeadline = <T>(client: Client, call: () => Promise<T>): Promise<T> =>
  client.withDeadline(Date.now() + CALL_MS, call);

/** The workers that have asked for work lately. A busy one still asks for workflow tasks. */
export async function liveWorkers(client: Client, { namespace, task_queue: name }: FleetSettings): Promise<string[]> {
  const { pollers } = await withCallDeadline(client, () =>
    client.workflowService.describeTaskQueue({ namespace, taskQueue: { name }, taskQueueType: WORKFLOW_QUEUE }),
  );
  return pollers
    .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < POLL_MS)
    .map(({ identity }) => identity ?? '');
}

/** Says why the server could not be reached. If it was reached and refused the call, this throws a refusal instead. */
export function outageOf(error: unknown, address: string): string {
  const { code, details, cause, name } = error as Error & { code?: unknown; details?: string };
  if (cause) return outageOf(cause, address);
  const remedy = name === 'NamespaceNotFoundError' ? REFUSALS[5] : typeof code === 'number' ? REFUSALS[code] : null;
  const said = (details ?? messageOf(error)).replace(/\.? *Resolution note:.*/s, '').replace(/\.$/, '');
  if (remedy) throw new Refusal('fleet_refused', `The Temporal server at ${address} refused: ${said}.`, remedy);
  if (typeof code !== 'number') throw error;
  return said;
}
