import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Events, Kind, Untimed } from '../../machines/messages.js';
import { stateName } from '../../machines/states.js';
import { tidyFleet } from '../effects/fleet.js';
import { effects } from '../effects/index.js';
import type { Effect, EffectRun } from '../effects/runtime.js';
import { retireSteps } from '../fleet/sent-steps.js';
import type { Document } from '../store/documents.js';
import { runFolder } from '../store/paths.js';
import { clearChildren } from '../system/children/child.js';
import { listFolder } from '../system/files.js';
import { faultOf } from '../work/fault.js';
import type { Actor } from './engine.js';
import { narrate } from './narrate.js';
import type { Runtime } from './runtime.js';

interface Running {
  step: number;
  controller: AbortController;
  run: EffectRun<Kind>;
  ended: Promise<void>;
}

/** Keeps exactly the effect of its present state running for each actor. */
export class Runner {
  private readonly running = new Map<string, Running>();
  /** The folders of earlier steps that are being deleted. */
  private readonly removals = new Map<string, Promise<void>>();
  private unfinished = 0;

  constructor(private readonly runtime: Runtime) {
    this.tidyFleet();
  }

  get isIdle(): boolean {
    return this.unfinished === 0 && this.removals.size === 0;
  }

  /** Call it once an actor's step is durable. */
  follow(actor: Actor): void {
    const key = `${actor.kind}.${actor.id}`;
    const { step, snapshot } = actor.document;
    const before = this.running.get(key);
    if (before?.step === step || (!before && actor.settled)) return;
    before?.controller.abort();
    if (before && actor.kind === 'task') narrate(this.runtime, actor.document as Document<'task'>, step - before.step);

    const controller = new AbortController();
    const dir = join(runFolder(this.runtime.stateDir, actor.kind, actor.id), String(step));
    const state = stateName(snapshot.value);
    const run = {
      runtime: this.runtime,
      id: actor.id,
      state,
      context: snapshot.context,
      dir,
      signal: controller.signal,
      usage: [],
      afterwards: [],
    };
    this.unfinished++;
    const ended = this.perform(actor, run, before)
      .catch((error: unknown) => console.error(`signalbox: ${key}: ${(error as Error).stack}`))
      .finally(() => {
        this.unfinished--;
        if (actor.traits.resting && actor.document.step === step) this.running.delete(key);
      });
    this.running.set(key, { step, controller, run, ended });
  }

  private async perform(actor: Actor, run: EffectRun<Kind>, before: Running | undefined): Promise<void> {
    const { kind, id, traits } = actor;
    const { step } = actor.document;
    const { engine, coders } = this.runtime;
    const folder = runFolder(this.runtime.stateDir, kind, id);
    await before?.ended;
    const effect = traits.effect === null ? null : (effects[kind] as Record<string, Effect<Kind>>)[traits.effect];
    let event: Awaited<ReturnType<Effect<Kind>>> = null;
    try {
      for (const action of before?.run.afterwards ?? []) action();
      if (kind !== 'job') await this.clear(folder, String(step));
      if (kind === 'task' && !traits.slot) coders.release(id);
      if (effect && !run.signal.aborted) event = await effect(run);
    } catch (error) {
      event = { type: 'fault', fault: faultOf(error) };
    }

    for (const usage of run.usage) engine.send('task', id, { type: 'spent', usage });
    // A result for a state that has been left is stale.
    if (actor.document.step !== step) return void run.afterwards.splice(0);
    if (event) this.report(actor, run, event);
    if (actor.document.step !== step) return;
    if (traits.resting && kind !== 'job') {
      if (retireSteps(this.runtime.stateDir, folder)) this.tidyFleet();
      await this.clear(folder, null);
      await Promise.all(listFolder(folder).flatMap((name) => this.removals.get(join(folder, name)) ?? []));
      await rm(folder, { recursive: true, force: true });
    }
    if (actor.document.step === step) engine.settle(actor);
  }

  private report({ kind, id }: Actor, run: EffectRun<Kind>, event: Untimed<Events[Kind]>): void {
    const { engine } = this.runtime;
    try {
      if (!engine.send(kind, id, event))
        console.error(`signalbox: ${id} in ${run.state} ignored ${JSON.stringify(event)}`);
    } catch (error) {
      // A result that the machine chokes on would otherwise leave it working with nothing at work.
      if (!engine.send(kind, id, { type: 'fault', fault: faultOf(error) })) throw error;
    }
  }

  /** It goes over the network, so no machine waits for it. */
  private tidyFleet(): void {
    this.unfinished++;
    void tidyFleet(this.runtime).finally(() => this.unfinished--);
  }

  /** Ends the children of earlier steps, and frees what they held. */
  private async clear(folder: string, keep: string | null): Promise<void> {
    for (const name of listFolder(folder).filter((each) => each !== keep)) {
      const dir = join(folder, name);
      if (this.removals.has(dir)) continue;
      const { removed } = await clearChildren(dir);
      this.runtime.pool.releaseUnder(dir);
      // What cannot be deleted now is found again at the next step.
      this.removals.set(
        dir,
        removed.catch(() => undefined).finally(() => this.removals.delete(dir)),
      );
    }
  }
}
