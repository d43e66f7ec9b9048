import type { Events, Kind, Message, Untimed } from '../../machines/messages.js';
import { whyRefused, type Addressed } from '../../machines/refusals.js';
import { stateName } from '../../machines/states.js';
import { initial, step, traits, type Contexts } from '../../machines/step.js';
import { newTrain } from '../../machines/train/context.js';
import type { Machines } from '../effects/runtime.js';
import type { Document } from '../store/documents.js';
import { FORMAT } from '../store/format.js';
import type { Store } from '../store/store.js';
import { messageOf, Refusal, refusalFor } from '../system/errors.js';
import { faultOf } from '../work/fault.js';

export interface Actor<K extends Kind = Kind> {
  kind: K;
  id: string;
  document: Document<K>;
  traits: ReturnType<typeof traits>;
  /** The effect of its state has run to its end, and all that earlier states left has been cleared. */
  settled: boolean;
}

export interface EngineHooks {
  /** An actor's step is durable, so the effect of its state may start. */
  saved: (actor: Actor) => void;
  startTasks(plan: string, names: string[]): void;

  /** The disk refused a write. What is in memory is now ahead of it, and must not be acted on. */
  broken: (error: unknown) => void;
}

/** Steps that come close together reach the readers' files in one write. */
const WRITE_OUT_MS = 30;
/** Under load the writes are spaced out, to take about this share of the time. The journal already holds every step. */
const WRITE_OUT_SHARE = 0.06;
const MOST_WRITE_OUT_MS = 400;
const MOST_HISTORY = 1000;
const MOST_TRAIN_HISTORY = 100;

/** A resting actor stays loaded until its clean-up has ended. Else a request could load a second copy meanwhile. */
const isActive = ({ traits, settled }: Actor): boolean => !traits.resting || !settled;

const timed = <K extends Kind>(event: object): Events[K] => Object.assign({}, event as Events[K], { at: Date.now() });

/** A top-level job has ended, and the command that follows it should learn that at once. */
const isAwaited = (actor: Actor): boolean =>
  actor.kind === 'job' && actor.traits.resting && (actor as Actor<'job'>).document.snapshot.context.parentId === null;

/** Steps the machines and saves them. A step and all that it sets off in other machines are saved together. */
export class Engine implements Machines {
  private readonly actors = new Map<string, Actor>();
  private readonly unsaved = new Set<Actor>();
  private readonly unwritten = new Set<Actor>();
  private readonly mail: Extract<Message, { type: 'tell' }>[] = [];
  private delivering = false;
  private saving: NodeJS.Immediate | null = null;
  private writingOut: NodeJS.Timeout | null = null;
  private writeOutMs = WRITE_OUT_MS;
  private failure: Error | null = null;
  /** Inside `atomically`: what takes back each change so far. */
  private undo: (() => void)[] | null = null;
  /** Counts the steps taken, so that a caller can tell whether it changed anything. */
  steps = 0;

  constructor(
    readonly store: Store,
    private readonly hooks: EngineHooks,
  ) {}

  /** No step waits to be saved or written out. */
  get isSaved(): boolean {
    return this.unsaved.size + this.unwritten.size === 0;
  }

  find<K extends Kind>(kind: K, id: string, settled = true): Actor<K> | null {
    const known = this.actors.get(`${kind}.${id}`) as Actor<K> | undefined;
    if (known) return known;
    const document = this.store.disk.readDocument(kind, id);
    if (!document) return null;
    const actor = { kind, id, document, traits: traits(kind, document.snapshot), settled };
    if (isActive(actor)) this.actors.set(`${kind}.${id}`, actor);
    return actor;
  }

  /** The machine that a request names. */
  existing<K extends Kind>(kind: K, id: string): Actor<K> {
    const actor = this.find(kind, id);
    if (actor) return actor;
    throw new Refusal(`${kind}_not_found`, `There is no ${kind} ${id}.`, `List them with \`signalbox ${kind} list\`.`);
  }

  context<K extends Kind>(kind: K, id: string): Contexts[K] {
    const actor = this.find(kind, id);
    if (!actor) throw new Error(`The ${kind} ${id} has no record.`);
    return actor.document.snapshot.context;
  }

  create<K extends Kind>(kind: K, id: string, context: Contexts[K]): Actor<K> {
    const snapshot = initial(kind, context);
    const document: Document<K> = { format: FORMAT, snapshot, step: 0, audited: 0, history: [] };
    const actor = { kind, id, document, traits: traits(kind, snapshot), settled: false };
    this.touch(actor);
    this.enter(actor, 'created', Date.now());
    return actor;
  }

  /** Returns false, and changes nothing, when the machine's state does not accept the event. */
  send<K extends Kind>(kind: K, id: string, untimed: Untimed<Events[K]>): boolean {
    const actor = this.find(kind, id);
    const event = timed<K>(untimed);
    const result = actor && step(kind, actor.document.snapshot, event);
    if (!actor || !result) return false;

    this.touch(actor);
    actor.document = { ...actor.document, snapshot: result.snapshot };
    if (result.entered) this.enter(actor, event.type, event.at);
    const outermost = !this.delivering;
    this.delivering = true;
    try {
      for (const message of result.messages) this.carryOut(actor, message);
      if (outermost) this.deliverMail();
    } finally {
      this.delivering = !outermost;
    }
    return true;
  }

  /** Sends an event that somebody has asked for, and refuses with the machine's reason if it is not accepted. */
  demand<K extends Addressed>(kind: K, id: string, event: Untimed<Events[K]>): void {
    if (this.send(kind, id, event)) return;
    throw refusalFor(whyRefused(kind, this.existing(kind, id).document.snapshot, event, Date.now()));
  }

  /** Takes back all that `change` has done if it throws, such as a job that was made for an event which is then refused. */
  atomically<T>(change: () => T): T {
    const [outer, letters] = [this.undo, this.mail.length];
    const undo = (this.undo = [this.store.savepoint()]);
    try {
      const result = change();
      for (const takeBack of undo) outer?.push(takeBack);
      return result;
    } catch (error) {
      for (const takeBack of undo.reverse()) takeBack();
      this.mail.length = letters;
      throw error;
    } finally {
      this.undo = outer;
    }
  }

  /** Says that the effect of an actor's present state needs no second run. */
  settle(actor: Actor): void {
    actor.settled = true;
    if (isActive(actor) || this.unsaved.has(actor)) return;
    if (!this.unwritten.has(actor)) this.retire(actor);
  }

  /** Makes all steps so far durable and visible. Throws if the disk will not have them. */
  flush(): void {
    this.save();
    this.writeOut();
    if (this.failure) throw this.failure;
  }

  private enter(actor: Actor, event: string, at: number): void {
    const { kind, id, document } = actor;
    const state = stateName(document.snapshot.value);
    const from = document.history.at(-1)?.state ?? null;
    const audited = this.store.audit(kind, id, 'transition', { from, to: state, via: event });
    const history = [...document.history, { state, event, at }].slice(
      kind === 'train' ? -MOST_TRAIN_HISTORY : -MOST_HISTORY,
    );
    Object.assign(actor, { traits: traits(kind, document.snapshot), settled: false });
    actor.document = { ...document, step: document.step + 1, audited, history };
  }

  private carryOut(sender: Actor, message: Message): void {
    if (message.type === 'tell') this.mail.push(message);
    else if (message.type === 'audit') this.store.audit(sender.kind, sender.id, message.event, { data: message.data });
    else this.hooks.startTasks(message.plan, message.names);
  }

  private deliverMail(): void {
    for (let letter = this.mail.shift(); letter; letter = this.mail.shift()) {
      const { to, id, event } = letter;
      try {
        if (to === 'train' && !this.find(to, id)) this.create(to, id, newTrain(id));
        this.send(to, id, event);
      } catch (error) {
        // One damaged record must not stop the others.
        console.error(`signalbox: the ${to} ${id} could not be told ${event.type}: ${messageOf(error)}`);
        if (event.type === 'board')
          this.send(event.member.kind, event.member.id, { type: 'fault', fault: faultOf(error) });
      }
    }
  }

  /** Call it before the actor is changed. */
  private touch(actor: Actor): void {
    const key = `${actor.kind}.${actor.id}`;
    const [before, wasLoaded, wasUnsaved] = [{ ...actor }, this.actors.has(key), this.unsaved.has(actor)];
    this.undo?.push(() => {
      Object.assign(actor, before);
      if (!wasLoaded) this.actors.delete(key);
      if (!wasUnsaved) this.unsaved.delete(actor);
    });
    this.actors.set(key, actor);
    this.unsaved.add(actor);
    this.steps++;
    this.saving ??= setImmediate(() => this.save());
  }

  private save(): void {
    if (this.saving) clearImmediate(this.saving);
    this.saving = null;
    const actors = [...this.unsaved];
    const saved = actors.map((actor) => ({
      kind: actor.kind,
      id: actor.id,
      document: actor.document,
      active: isActive(actor),
    }));
    if (!this.write(() => this.store.commit(saved))) return;
    this.unsaved.clear();
    for (const actor of actors) {
      this.unwritten.add(actor);
      this.hooks.saved(actor);
    }
    if (actors.some(isAwaited)) this.writeOut();
    else this.writingOut ??= setTimeout(() => this.writeOut(), this.writeOutMs);
  }

  private writeOut(): void {
    if (this.writingOut) clearTimeout(this.writingOut);
    this.writingOut = null;
    const started = performance.now();
    if (!this.write(() => this.store.writeOut())) return;
    this.writeOutMs = Math.min(
      MOST_WRITE_OUT_MS,
      Math.max(WRITE_OUT_MS, (performance.now() - started) / WRITE_OUT_SHARE),
    );
    for (const actor of this.unwritten) if (!isActive(actor) && !this.unsaved.has(actor)) this.retire(actor);
    this.unwritten.clear();
  }

  private retire(actor: Actor): void {
    this.store.disk.markInactive(actor.kind, actor.id);
    this.actors.delete(`${actor.kind}.${actor.id}`);
  }

  private write(action: () => void): boolean {
    if (this.failure) return false;
    try {
      action();
    } catch (error) {
      this.failure = error as Error;
      this.hooks.broken(error);
    }
    return !this.failure;
  }
}
