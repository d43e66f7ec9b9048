import { expect } from '@jest/globals';
import { tell } from '../../machines/messages.js';
import { newPlan } from '../../machines/plan/context.js';
import { initial, standing, stateName, step, traits } from '../../machines/step.js';
import { newTask } from '../../machines/task/context.js';
import { taskReport } from '../../machines/task/outcome.js';
import { newTrain } from '../../machines/train/context.js';
import { aJob, version } from './fixtures.js';

/** The runtime in miniature: it steps machines, carries their messages and notes which effects are under way. */
export class World {
  readonly snapshots = new Map<string, any>();
  readonly effects = new Map<string, string>();
  private readonly mail: any[] = [];
  private clock = 0;

  constructor(private readonly watch: { starting(name: string): void; told(key: string, event: any): void }) {
    this.add('plan', 'p', newPlan('p'));
    for (const target of ['main', 'side']) this.add('train', target, newTrain(target));
  }

  get plan() {
    return this.snapshots.get('plan p');
  }

  all(kind: string) {
    return [...this.snapshots].filter(([key]) => key.startsWith(kind)).map(([, snapshot]) => standing<any>(snapshot));
  }

  /** Sends an event and carries out all that follows from it. */
  send(kind: string, id: string, event: any): boolean {
    const accepted = this.apply(kind, id, event);
    this.drain();
    return accepted;
  }

  /** Sends an event that begins a run. Its job exists only if the event is accepted. */
  begin(kind: 'task' | 'plan', id: string, event: any): boolean {
    const jobId = `j${++this.clock}`;
    const accepted = this.apply(kind, id, { ...event, jobId });
    if (accepted && this.snapshots.get(`${kind} ${id}`).context.jobs.at(-1) === jobId) {
      this.add('job', jobId, aJob(jobId, kind, id));
    }
    this.drain();
    return accepted;
  }

  private add(kind: any, id: string, context: any) {
    this.enter(kind, id, initial(kind, context), true);
  }

  private enter(kind: any, id: string, snapshot: any, entered: boolean) {
    const key = `${kind} ${id}`;
    this.snapshots.set(key, snapshot);
    if (!entered) return;
    const { effect, resting } = traits(kind, snapshot);
    if (effect && !resting) this.effects.set(key, effect);
    else this.effects.delete(key);
  }

  private apply(kind: any, id: string, event: any): boolean {
    const next = step(kind, this.snapshots.get(`${kind} ${id}`), { ...event, at: ++this.clock });
    if (!next) return false;
    this.enter(kind, id, next.snapshot, next.entered);
    this.watch.told(`${kind} ${id}`, event);
    this.mail.push(...next.messages.filter(({ type }) => type === 'tell'));
    for (const message of next.messages)
      if (message.type === 'start_tasks') message.names.forEach((name) => this.start(name));
    return true;
  }

  private drain() {
    for (let count = 0; this.mail.length > 0; count++) {
      if (count > 1000) throw new Error('The machines never stop talking.');
      const { to, id, event }: ReturnType<typeof tell> & Record<string, any> = this.mail.shift();
      const accepted = this.apply(to, id, event);
      if (!accepted && ['landed', 'bounced', 'withdrawn', 'board'].includes(event.type)) {
        throw new Error(`${to} ${id} missed ${event.type} in ${stateName(this.snapshots.get(`${to} ${id}`).value)}.`);
      }
    }
  }

  private start(name: string) {
    const { nodes, version: planned } = this.plan.context;
    const node = nodes.find((other: any) => other.name === name);
    if (!node.due) return;
    this.watch.starting(name);
    const { digest } = node;
    const frozen = version({
      blob: digest,
      target: planned.target,
      delivery: planned.delivery,
      digests: { instructions: digest, spec: digest, rules: 'r', train: 't' },
    });
    const jobId = `j${++this.clock}`;
    const id = node.task?.taskId ?? `t${this.clock}`;
    this.add('job', jobId, aJob(jobId, 'task', id));
    const plan = { name: 'p', task: name, rank: node.rank };
    if (node.task) expect(this.apply('task', id, { type: 'reopen', jobId, version: frozen, via: 'cli' })).toBe(true);
    else this.add('task', id, newTask({ id, jobId, version: frozen, at: 0, plan, redUnder: node.redUnder }));
    this.apply('plan', 'p', {
      type: 'task.started',
      name,
      report: taskReport(standing(this.snapshots.get(`task ${id}`))),
    });
  }
}
