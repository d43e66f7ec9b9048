import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type * as Activity from '@temporalio/activity';
import type * as Client from '@temporalio/client';
import type * as EnvConfig from '@temporalio/envconfig';
import type * as Worker from '@temporalio/worker';
import { peerDependencies } from '../../package.json';
import { codeOf, Refusal } from '../system/errors.js';
import { shellQuote } from '../system/text.js';

interface Packages {
  '@temporalio/activity': typeof Activity;
  '@temporalio/client': typeof Client;
  '@temporalio/envconfig': typeof EnvConfig;
  '@temporalio/worker': typeof Worker;
}

export interface Sdk {
  resolve(name: string): string;
  load<Name extends keyof Packages>(name: Name): Packages[Name];
}

/** A supervisor does without the worker package, which is by far the largest. */
const NEEDS = {
  supervisor: ['@temporalio/client', '@temporalio/envconfig'],
  worker: ['@temporalio/client', '@temporalio/envconfig', '@temporalio/worker'],
} as const;

const packages = createRequire(import.meta.url);

/**
 * Finds Temporal's SDK, an optional peer: in the home, where it outlives upgrades, or beside Signalbox.
 * It loads nothing yet. Unless all that the role needs is there, it refuses with the install command.
 */
export function findSdk(home: string, role: keyof typeof NEEDS): Sdk {
  const folder = join(home, 'fleet');
  const paths = [folder, fileURLToPath(new URL('.', import.meta.url))];
  try {
    // Also search from each of these packages, to find their own dependencies.
    paths.unshift(...NEEDS[role].map((name) => packages.resolve(name, { paths })));
  } catch (error) {
    if (codeOf(error) !== 'MODULE_NOT_FOUND') throw error;
    const wanted = NEEDS[role].map((name) => `${name}@${peerDependencies[name]}`).join(' ');
    const hint = `Run: npm install --prefix ${shellQuote(folder)} ${wanted}`;
    throw new Refusal('fleet_sdk_missing', "A fleet needs Temporal's SDK, which is not installed.", hint);
  }
  const resolve = (name: string): string => packages.resolve(name, { paths });
  return { resolve, load: <Name extends keyof Packages>(name: Name) => packages(resolve(name)) as Packages[Name] };
}
