import { modelFor } from '../agents/index.js';
import { loadProtocol } from '../config/load.js';
import type { Protocol } from '../config/protocol.js';
import { inspectRepository } from '../git/inspect.js';
import type { Repository } from '../git/repository.js';
import type { Setup, SetupOptions } from '../store/blobs.js';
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
