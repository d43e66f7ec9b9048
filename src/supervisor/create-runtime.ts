import { Logins } from '../effects/logins.js';
import type { Store } from '../store/store.js';
import { Slots } from '../system/slots.js';
import { Engine, type EngineHooks } from './engine.js';
import { startQueuedPlan } from './runs/start-plan.js';
import { startTasks } from './runs/start-tasks.js';
import type { Runtime } from './runtime.js';

type Given = Pick<Runtime, 'commonDir' | 'stateDir' | 'pool' | 'wake'> & Pick<EngineHooks, 'saved' | 'broken'>;

/** Wires an engine to the starting of tasks and plans. */
export function createRuntime(store: Store, { saved, broken, ...given }: Given): Runtime {
  const runtime: Runtime = {
    ...given,
    engine: new Engine(store, { saved, broken, startTasks: (plan, names) => startTasks(runtime, plan, names) }),
    coders: new Slots(),
    checks: new Slots(),
    logins: new Logins(),
    environments: new Map(),
    startQueuedPlan: (queue, plan) => startQueuedPlan(runtime, queue, plan),
  };
  return runtime;
}
