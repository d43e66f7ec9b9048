import { isDeepStrictEqual } from 'node:util';
import { expect } from '@jest/globals';
import type { Kind } from '../../machines/messages.js';
import type { Asker } from '../../machines/schemas.js';
import type { Standing } from '../../machines/states.js';
import { standing } from '../../machines/step.js';
import { resolveProtocol } from '../../src/config/resolve.js';
import { DOCUMENTS } from '../../src/store/documents.js';
import { openText } from '../../src/store/format.js';
import { Store } from '../../src/store/store.js';
import { createRuntime } from '../../src/supervisor/create-runtime.js';
import type { Actor } from '../../src/supervisor/engine.js';
import type { Runtime } from '../../src/supervisor/runtime.js';
import { Refusal } from '../../src/system/errors.js';
import { MemoryDisk } from '../support/memory-disk.js';

const TRAIN_NEWS = ['landed', 'bounced', 'withdrawn', 'board'];

export const caller = (by: Asker = 'person') => ({
  ...({ by, via: by === 'person' ? 'cli' : 'mcp', session: 's', root: '/repo', env: {} } as const),
  environment: { values: {}, secrets: [] },
  idempotency: { key: '', asked: '' },
});

export function setupWith(rules: object) {
  const protocol = resolveProtocol({ coder: { agent: 'command', command: 'coder' }, test: 'test', ...rules });
  const hooks = { hooksFolder: '/hooks', preCommitHook: null, signCommits: false, signingKey: null };
  return {
    protocol,
    options: {},
    root: '/repo',
    home: '/home',
    base: 'main',
    executables: { coder: null, judge: null },
    ...hooks,
  };
}

/** The supervisor's own engine, store and starting of runs, on a disk in memory. Effects are noted, and not run. */
export class World {
  readonly disk = new MemoryDisk();
  readonly runtime: Runtime;
  /** By `<kind> <id>`, the effects that are under way. */
  readonly effects = new Map<string, string>();
  private readonly steps = new Map<string, number>();
  private readonly latest = new Map<string, any>();

  constructor(told: (key: string, event: any, now: Standing<any>) => void = () => undefined) {
    this.runtime = createRuntime(new Store(this.disk), {
      ...{ commonDir: '/repo/.git', stateDir: this.disk.stateDir, pool: null as any, wake: null },
      saved: (actor) => this.follow(actor),
      broken: (error) => expect(error).toBeUndefined(),
    });
    const { engine } = this.runtime;
    const send = engine.send.bind(engine);
    engine.send = (kind, id, event: any) => {
      const accepted = send(kind, id, event);
      const now = standing(engine.existing(kind, id).document.snapshot);
      if (accepted) this.observed.push(() => told(`${kind} ${id}`, event, now));
      else if (TRAIN_NEWS.includes(event.type)) this.missed.push(`${kind} ${id} missed ${event.type} in ${now.state}`);
      return accepted;
    };
  }

  // The engine catches what is thrown while it delivers a message, so the checks wait until it has finished.
  private observed: (() => void)[] = [];
  private readonly missed: string[] = [];

  all(kind: Kind): Standing<any>[] {
    return [...this.latest].flatMap(([key, snapshot]) => (key.startsWith(kind) ? standing<any>(snapshot) : []));
  }

  /** Makes one change as a request does. Gives the code of its refusal, if it is refused. */
  request(change: (runtime: Runtime) => unknown): string | null {
    const { engine } = this.runtime;
    try {
      engine.atomically(() => change(this.runtime));
      for (const check of this.observed) check();
      return null;
    } catch (error) {
      if (error instanceof Refusal) return error.code;
      throw error;
    } finally {
      this.observed = [];
      engine.flush();
      expect(this.missed).toEqual([]);
    }
  }

  private follow(actor: Actor) {
    const { kind, id, document, traits } = actor;
    const key = `${kind} ${id}`;
    this.latest.set(key, document.snapshot);
    // Whatever is saved must come back as it was.
    const text = JSON.stringify(document);
    if (!isDeepStrictEqual(JSON.parse(JSON.stringify(openText<unknown>(key, text, DOCUMENTS[kind]))), JSON.parse(text)))
      throw new Error(`${key} does not survive being stored: ${text}`);
    if (this.steps.get(key) === document.step) return;
    this.steps.set(key, document.step);
    if (traits.effect && !traits.resting) this.effects.set(key, traits.effect);
    else this.effects.delete(key);
    if (traits.resting) this.runtime.engine.settle(actor);
  }
}
