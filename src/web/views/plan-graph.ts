import type { Outline } from '../../../machines/plan/context.js';
import { runGraphviz, type Frame } from '../../charts/graphviz.js';
import { curveShapes, type CurveShapes } from '../../charts/svg.js';
import type { Context } from '../../operations/context.js';
import { digest } from '../../system/digest.js';
import { planThatRan } from './plan.js';

/** Beyond these, arrows are a tangle and slow to lay out, so tasks are shown by step alone. */
const MOST_DRAWN = { tasks: 60, arrows: 150 };
const BOX = { height: 46, padding: 46, perLetter: 7.6, leastLetters: 12, mostLetters: 36 };

export interface PlanGraph {
  /** By position in the plan. Null for a task that waits for all earlier waves. */
  tasks: Pick<Outline, 'name' | 'needs' | 'wave'>[];
  /** Positions. A task needs only tasks of earlier steps. */
  steps: number[][];
  drawing: { size: Frame; frames: Frame[]; arrows: CurveShapes[] } | null;
}

/**
 * The prerequisites of each task.
 * Each wave gets one extra node, listed after the tasks, to avoid an edge for every pair of tasks.
 */
function needsOf(tasks: PlanGraph['tasks']): number[][] {
  const waves = [...new Set(tasks.flatMap(({ wave }) => wave ?? []))].sort((a, b) => a - b);
  const junctionBefore = (wave: number | null): number[] => {
    const order = wave === null ? 0 : waves.indexOf(wave);
    return order > 0 ? [tasks.length + order - 1] : [];
  };
  const junctions = waves.slice(0, -1).map((wave) => {
    const members = tasks.flatMap((task, index) => (task.wave === wave ? index : []));
    const isChained = members.some((index) => tasks[index]?.needs === null);
    return isChained ? members : [...members, ...junctionBefore(wave)];
  });
  const lastWaiting = Math.max(
    0,
    ...tasks.map(({ needs, wave }) => (needs || wave === null ? 0 : waves.indexOf(wave))),
  );
  return [...tasks.map(({ needs, wave }) => needs ?? junctionBefore(wave)), ...junctions.slice(0, lastWaiting)];
}

function stepsOf(needs: number[][], taskCount: number): number[][] {
  const dependents = needs.map((): number[] => []);
  needs.forEach((own, index) => own.forEach((need) => dependents[need]?.push(index)));
  const open = needs.map(({ length }) => length);
  const depths = needs.map(() => 0);
  const ready = open.flatMap((count, index) => (count === 0 ? index : []));
  for (const index of ready) {
    const after = (depths[index] ?? 0) + (index < taskCount ? 1 : 0);
    for (const next of dependents[index] ?? []) {
      depths[next] = Math.max(depths[next] ?? 0, after);
      open[next] = (open[next] ?? 0) - 1;
      if (open[next] === 0) ready.push(next);
    }
  }
  const steps: number[][] = [];
  depths.slice(0, taskCount).forEach((depth, index) => (steps[depth] ??= []).push(index));
  return steps;
}

async function draw(tasks: PlanGraph['tasks'], needs: number[][]): Promise<PlanGraph['drawing']> {
  const edges = needs.flatMap((own, to) => own.map((from) => ({ from, to })));
  if (edges.length === 0 || tasks.length > MOST_DRAWN.tasks || edges.length > MOST_DRAWN.arrows) return null;
  const nodes = needs.map((_, index) => {
    const name = tasks[index]?.name;
    if (name === undefined) return `${index} [shape=point width=0.01 height=0.01]`;
    const letters = Math.min(Math.max(name.length, BOX.leastLetters), BOX.mostLetters);
    return `${index} [width=${(letters * BOX.perLetter + BOX.padding) / 72}]`;
  });
  const lines = edges.map(
    ({ from, to }, id) => `${from} -> ${to} [id=${id} dir=${to < tasks.length ? 'forward' : 'none'}]`,
  );
  const { size, frames, curves } = await runGraphviz(`digraph {
    graph [rankdir=LR nodesep=0.2 ranksep=0.6]
    node [shape=box fixedsize=true label="" height=${BOX.height / 72}]
    edge [arrowsize=0.7 tailport=e headport=w]
    ${[...nodes, ...lines].join('\n')}
  }`);
  return { size, frames: tasks.map((_, index) => frames.get(String(index)) ?? size), arrows: curves.map(curveShapes) };
}

export async function planGraph(tasks: PlanGraph['tasks']): Promise<PlanGraph> {
  const needs = needsOf(tasks);
  return { tasks, steps: stepsOf(needs, tasks.length), drawing: await draw(tasks, needs) };
}

/** Gives a reader of plans' graphs that lays one out again only when its shape has changed. */
export function planGraphs(context: Context): (name: string) => Promise<PlanGraph> {
  const latest = new Map<string, { shape: string; graph: Promise<PlanGraph> }>();
  return (planName) => {
    const tasks = planThatRan(context, planName).context.nodes.map(({ name, needs, wave }) => ({ name, needs, wave }));
    const [shape, before] = [digest(tasks), latest.get(planName)];
    const graph = before?.shape === shape ? before.graph : planGraph(tasks);
    latest.set(planName, { shape, graph });
    return graph;
  };
}
