import { nearest } from '../config/nearest.js';
import { isSafeName, NAME_RULE } from './names.js';
import { error, type PlanTask, type Problem } from './plan.js';

/** Each suggestion is compared with every task, so only the first unknown ids get one. */
const MAX_SUGGESTIONS = 20;

/** A task's name, or a wave's number standing for all tasks up to that wave. This keeps the edges linear. */
type Node = string | number;

function edgesOf(tasks: PlanTask[]): Map<Node, Node[]> {
  const waves = [...new Set(tasks.flatMap(({ wave }) => wave ?? []))].sort((a, b) => a - b);
  const before = new Map(waves.map((wave, index) => [wave, index > 0 ? [waves[index - 1]!] : []]));
  const edges = new Map<Node, Node[]>(waves.map((wave) => [wave, [...before.get(wave)!]]));
  for (const { name, wave, dependsOn } of tasks) {
    edges.set(name, dependsOn ?? (wave === null ? [] : before.get(wave)!));
    if (wave !== null) edges.get(wave)!.push(name);
  }
  return edges;
}

/** Cycles that share no node, by a depth-first walk on its own stack: a chain may be 5,000 tasks long. */
function cyclesOf(edges: Map<Node, Node[]>): Node[][] {
  const cycles: Node[][] = [];
  const depths = new Map<Node, number>();
  for (const root of edges.keys()) {
    if (depths.has(root)) continue;
    depths.set(root, 0);
    const path = [{ node: root, next: 0 }];
    let reported = 0;
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const target = edges.get(top.node)?.[top.next++];
      const depth = target === undefined ? undefined : depths.get(target);
      if (target === undefined) {
        depths.set(path.pop()!.node, -1);
        reported = Math.min(reported, path.length);
      } else if (depth === undefined) {
        depths.set(target, path.push({ node: target, next: 0 }) - 1);
      } else if (depth >= reported) {
        cycles.push(path.slice(depth).map(({ node }) => node));
        reported = path.length;
      }
    }
  }
  return cycles;
}

/** Checks the tasks' names and the order that they ask for. */
export function checkGraph(tasks: PlanTask[], dependsLine: (task: PlanTask) => number, problems: Problem[]): void {
  const byName = new Map<string, PlanTask>();
  for (const task of tasks) {
    const { name, line } = task;
    const twin = byName.get(name);
    if (!isSafeName(name)) problems.push(error(line, `"${name.slice(0, 120)}" cannot be a task's id.`, NAME_RULE));
    if (twin) problems.push(error(line, `The id "${name}" is already used on line ${twin.line}.`, 'Rename one task.'));
    else byName.set(name, task);
  }

  let suggestions = 0;
  for (const task of tasks) {
    for (const name of task.dependsOn ?? []) {
      if (byName.has(name)) continue;
      const guess = suggestions++ < MAX_SUGGESTIONS ? ` The nearest id is "${nearest(name, [...byName.keys()])}".` : '';
      problems.push(
        error(dependsLine(task), `Depends-on names the unknown task "${name}".`, `Correct or remove it.${guess}`),
      );
    }
  }

  for (const cycle of cyclesOf(edgesOf([...byName.values()]))) {
    const names = cycle.filter((node) => typeof node === 'string');
    const why = names.length < cycle.length ? ' A task with a Wave and no Depends-on waits for all earlier waves.' : '';
    const message = `Dependency cycle: ${[...names, names[0]].join(' -> ')}.`;
    problems.push(error(dependsLine(byName.get(names[0]!)!), message, `Remove one of these dependencies.${why}`));
  }
}
