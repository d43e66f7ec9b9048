import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import type { Orchestrator } from '../support/mcp.js';
import { until } from '../support/plans.js';
import { waitFor, type Sandbox } from '../support/sandbox.js';
import { installPrograms, NAMED, type Notes } from '../support/stored.js';
import { onTerminal } from '../support/terminal.js';

export interface Scenario {
  name: string;
  /** Its work goes on as soon as it is opened, so no answer about it can be kept. */
  moving?: boolean;
  play(stage: Stage): Promise<void>;
}

/** Shell that leaves the mark `at-<name>` and waits for the mark `go-<name>`. */
export const hold = (name: string) => `touch "$SCRATCH/at-${name}"; ${until(`go-${name}`)}`;

const dotted = (value: any): string =>
  typeof value === 'string' ? value : Object.entries(value).map(([key, rest]) => `${key}.${dotted(rest)}`)[0]!;

/** What a scenario acts on. Each step checks that it reached the state that the fixture is meant to hold. */
export class Stage {
  readonly notes: Notes = { tasks: {}, answers: {} };

  constructor(
    readonly box: Sandbox,
    readonly connect: () => Promise<Orchestrator>,
  ) {
    box.env.PATH = `${box.bin}:/usr/bin:/bin`;
    installPrograms(box);
  }

  /** Commits the protocol. `cases` are arms of a shell `case` on the task's name; any other task is done well. */
  setUp(protocol: object, cases = '', files: Record<string, string> = {}): void {
    this.box.setCoder(`${NAMED}\ncase $name in\n${cases}\n*) echo good > "$name.txt" ;;\nesac`);
    this.box.setProtocol({ coder: { agent: 'command', command: 'coder' }, delivery: 'merge', ...protocol });
    this.box.commit(files, 'Set up');
  }

  /** Starts a lone task, and gives its job. */
  async start(name: string, args = ['--check', `grep: good in ${name}.txt`]): Promise<string> {
    const { json } = await this.box.run(['run', `Write ${name}.txt`, '--background', ...args]);
    expect(json).toMatchObject({ ok: true });
    this.notes.tasks[name] = json.task_id;
    return json.job_id;
  }

  /** Runs a lone task to a state. */
  async run(name: string, state: string, args?: string[]): Promise<string> {
    await this.start(name, args);
    return this.reach(name, state);
  }

  async reach(name: string, state: string): Promise<string> {
    const id = this.notes.tasks[name]!;
    await waitFor(() => this.stored('task', id).state === state).catch(() => undefined);
    const { state: reached, context } = this.stored('task', id);
    if (reached !== state) throw new Error(`${name} is ${reached}: ${JSON.stringify([context.halt, context.bounce])}`);
    return id;
  }

  async sign(name: string, decision: '--proceed' | '--halt'): Promise<void> {
    await onTerminal(this.box, ['authorize', this.notes.tasks[name]!, decision], ['y']);
  }

  /** Notes the ids of the tasks that a plan has started. */
  async noteTasksOf(plan: string): Promise<void> {
    for (const { name, task_id } of (await this.box.run(['plan', 'status', plan])).json.tasks)
      if (task_id) this.notes.tasks[name] = task_id;
  }

  /** A record as format 1 has it. No view shows a train's batch or a requested cancel. */
  stored(kind: string, id: string): { state: string; context: any } {
    const text = this.box.read(join(this.box.stateDir, `${kind}s`, id, 'state.json'));
    const { value = '', context = {} } = JSON.parse(text ?? '{}').snapshot ?? {};
    return { state: dotted(value), context };
  }

  /** Waits until nothing is left to do, and drops the free worktrees, which only take up room. */
  async rest(): Promise<void> {
    const active = join(this.box.stateDir, 'active');
    await waitFor(() => existsSync(active) && readdirSync(active).length === 0);
    await this.box.run(['prune']);
  }
}
