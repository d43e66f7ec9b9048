import { randomUUID } from 'node:crypto';
import { modelFor } from '../agents/index.js';
import { loadProtocol } from '../config/load.js';
import type { Protocol } from '../config/protocol.js';
import { inspectRepository } from '../git/inspect.js';
import type { Repository } from '../git/repository.js';
import type { Setup, SetupOptions } from '../store/frozen.js';
import type { Caller } from '../supervisor/requests/types.js';
import { digest } from '../system/digest.js';
import { Refusal } from '../system/errors.js';
import { signalboxHome, type Env } from '../system/home.js';
import { executableOf, jobEnvironment, signingKeyOf } from '../work/environment.js';

async function refuseUnmeasurableBudget({ limits, coder, judge }: Protocol, options: SetupOptions): Promise<void> {
  if (limits.budget_usd === null) return;
  const { canMeasureCost } = await import('../agents/pricing.js');
  for (const settings of judge ? [coder, judge] : [coder]) {
    const override = settings === coder ? (options.model ?? null) : null;
    for (const effort of [null, ...Object.keys(settings.efforts ?? {})]) {
      const model = modelFor(settings, effort, override);
      if (canMeasureCost(settings, model)) continue;
      const message = `limits.budget_usd cannot be held: the cost of ${settings.agent}${model ? ` with ${model}` : ''} is unknown.`;
      throw new Refusal('budget_unmeasurable', message, 'Name a model with a known price, or remove the budget.');
    }
  }
}

/** Reads the protocol and the repository as they are now. `base` is that of an earlier run, which the protocol may override. */
export async function freezeSetup(
  repository: Repository,
  env: Env,
  options: SetupOptions,
  base?: string,
): Promise<Setup> {
  const loaded = loadProtocol(repository.root, options.mode);
  const protocol = { ...loaded, delivery: options.delivery ?? loaded.delivery };
  const { values } = jobEnvironment(repository, protocol, env);
  const facts = await inspectRepository(repository, protocol.base ?? base ?? null, values);
  await refuseUnmeasurableBudget(protocol, options);
  if (protocol.fleet) (await import('../fleet/sdk.js')).findSdk(signalboxHome(env), 'supervisor');
  const executables = { coder: executableOf(protocol.coder, env), judge: executableOf(protocol.judge, env) };
  const home = signalboxHome(env);
  return { protocol, options, root: repository.root, home, signingKey: signingKeyOf(home), executables, ...facts };
}

export interface Sender {
  via: Caller['via'];
  /** An MCP connection's own id. Otherwise `SIGNALBOX_SESSION`, or the day. */
  session?: string;
  env: Env;
  /** `asked` is the request as the client made it. */
  idempotency?: { key: string; asked: unknown };
}

export function sessionOf({ session, env }: Pick<Sender, 'session' | 'env'>): string {
  return (session ?? (env.SIGNALBOX_SESSION || new Date().toLocaleDateString('sv'))).slice(0, 64);
}

export function callerOf(repository: Repository, setup: Setup, { via, session, env, idempotency }: Sender): Caller {
  return {
    via,
    session: sessionOf({ session, env }),
    root: repository.root,
    environment: jobEnvironment(repository, setup.protocol, env),
    env,
    // Even without a key of the client's, a request must be safe to send again after a crash.
    idempotency: { key: idempotency?.key ?? randomUUID(), asked: digest(idempotency?.asked ?? null) },
  };
}
