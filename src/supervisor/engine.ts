import type { Events, Kind, Message, Untimed } from '../../machines/messages.js';
import type { Fault } from '../../machines/schemas.js';
import { accepts, initial, stateName, step, traits, type Contexts } from '../../machines/step.js';
import { newTrain } from '../../machines/train/context.js';
import { FORMAT, readDocument, type Document } from '../store/documents.js';
import { markActive } from '../store/journal.js';
import type { Store } from '../store/store.js';
import { messageOf } from '../system/errors.js';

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
  saved(actor: Actor): void;
  startTasks(plan: string, names: string[]): void;
  faultOf(error: unknown): Fault;
  /** The disk refused a write. What is in memory is now ahead of it, and must not be acted on. */
  broken(error: unknown): void;
}

/** Steps that come close together reach the readers' files in one write. */
const PUBLISH_MS = 30;
/** Under load the writes are spaced out, to take about this share of the time. The journal already holds every step. */
const PUBLISH_SHARE = 0.06;
const MOST_PUBLISH_MS = 400;
const MOST_HISTORY = 1000;
const MOST_TRAIN_HISTORY = 100;

/** It stays loaded until its clean-up has ended: loading its record again meanwhile would make two of it. */
const isActive = ({ traits, settled }: Actor): boolean => !traits.resting || !settled;

const timed = <K extends Kind>(event: object): Events[K] => Object.assign({}, event as Events[K], { at: Date.now() });

/** Someone is likely to be waiting for it. */
const isAwaited = (actor: Actor): boolean =>
  actor.kind === 'job' && actor.traits.resting && (actor as Actor<'job'>).document.snapshot.context.parentId === null;

/** Steps the machines and saves them. A step and all that it sets off in other machines are saved together. */
export class Engine {
  private readonly actors = new Map<string, Actor>();
  private readonly unsaved = new Set<Actor>();
  private readonly unpublished = new Set<Actor>();
  private readonly mail: Extract<Message, { type: 'tell' }>[] = [];
  private delivering = false;
  private saving: NodeJS.Immediate | null = null;
  private publishing: NodeJS.Timeout | null = null;
  private publishMs = PUBLISH_MS;
  private failure: Error | null = null;
  /** Counts the steps taken, so that a caller can tell whether it changed anything. */
  steps = 0;

  constructor(
    readonly store: Store,
    private readonly hooks: EngineHooks,
  ) {}

  /** No step waits to be saved or published. */
  get isSaved(): boolean {
    return this.unsaved.size + this.unpublished.size === 0;
  }

  find<K extends Kind>(kind: K, id: string, settled = true): Actor<K> | null {
    const known = this.actors.get(`${kind}.${id}`) as Actor<K> | undefined;
    if (known) return known;
    const document = readDocument(this.store.stateDir, kind, id);
    if (!document) return null;
    const actor = { kind, id, document, traits: traits(kind, document.snapshot), settled };
    if (isActive(actor)) this.actors.set(`${kind}.${id}`, actor);
    return actor;
  }

  context<K extends Kind>(kind: K, id: string): Contexts[K] {
    const actor = this.find(kind, id);
    if (!actor) throw new Error(`The ${kind} ${id} has no record.`);
    return actor.document.snapshot.context;
  }

  create<K extends Kind>(kind: K, id: string, context: Contexts[K]): Actor<K> {
    const snapshot = initial(kind, context);
    const document = { format: FORMAT, snapshot, step: 0, audited: 0, history: [] };
    const actor = { kind, id, document, traits: traits(kind, snapshot), settled: false };
    this.enter(actor, 'created', Date.now());
    this.touch(actor);
    return actor;
  }

  accepts<K extends Kind>(actor: Actor<K>, event: Untimed<Events[K]>): boolean {
    return accepts(actor.kind, actor.document.snapshot, timed<K>(event));
  }

  /** Returns false, and changes nothing, when the machine's state does not accept the event. */
  send<K extends Kind>(kind: K, id: string, untimed: Untimed<Events[K]>): boolean {
    const actor = this.find(kind, id);
    const event = timed<K>(untimed);
    const result = actor && step(kind, actor.document.snapshot, event);
    if (!actor || !result) return false;

    actor.document = { ...actor.document, snapshot: result.snapshot };
    if (result.entered) this.enter(actor, event.type, event.at);
    this.touch(actor);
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

  /** Says that the effect of an actor's present state needs no second run. */
  settle(actor: Actor): void {
    actor.settled = true;
    if (isActive(actor) || this.unsaved.has(actor)) return;
    if (!this.unpublished.has(actor)) this.retire(actor);
  }

  /** Makes all steps so far durable and visible. Throws if the disk will not have them. */
  flush(): void {
    this.save();
    this.publish();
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
          this.send(event.member.kind, event.member.id, { type: 'fault', fault: this.hooks.faultOf(error) });
      }
    }
  }

  private touch(actor: Actor): void {
    this.actors.set(`${actor.kind}.${actor.id}`, actor);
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
      this.unpublished.add(actor);
      this.hooks.saved(actor);
    }
    if (actors.some(isAwaited)) this.publish();
    else this.publishing ??= setTimeout(() => this.publish(), this.publishMs);
  }

  private publish(): void {
    if (this.publishing) clearTimeout(this.publishing);
    this.publishing = null;
    const started = performance.now();
    if (!this.write(() => this.store.publish())) return;
    this.publishMs = Math.min(MOST_PUBLISH_MS, Math.max(PUBLISH_MS, (performance.now() - started) / PUBLISH_SHARE));
    for (const actor of this.unpublished) if (!isActive(actor) && !this.unsaved.has(actor)) this.retire(actor);
    this.unpublished.clear();
  }

  private retire(actor: Actor): void {
    markActive(this.store.stateDir, { ...actor, active: false });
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
