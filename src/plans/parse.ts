import type { Protocol } from '../config/protocol.js';
import { readCriteria } from './criteria.js';
import { checkGraph } from './graph.js';
import { lintHints, lintNeeds, lintOnce, lintRequirements } from './lint.js';
import { markLines, proseOf, splitLines } from './markdown.js';
import { readMetadata, type Metadata } from './metadata.js';
import { sectionsOf, type Sections, type TaskOutline } from './outline.js';
import { error, MAX_PLAN_MEGABYTES, MAX_TASKS, type ParsedPlan, type PlanTask, type Problem } from './plan.js';

const MAX_LINES = 500_000;

function tooLarge(limit: string, problems: Problem[]): Sections {
  problems.push(error(1, `The plan is over the limit of ${limit}.`, 'Split it into several plans and queue them.'));
  return { title: '', intro: [], tasks: [] };
}

/** The outline of a plan's text. It is empty if the plan is over a limit. */
export function readOutline(source: string, problems: Problem[]): Sections {
  if (Buffer.byteLength(source) > MAX_PLAN_MEGABYTES * 2 ** 20) return tooLarge(`${MAX_PLAN_MEGABYTES} MB`, problems);
  const texts = splitLines(source);
  if (texts.length > MAX_LINES) return tooLarge('500,000 lines', problems);
  const { lines, unclosed } = markLines(texts);
  if (unclosed !== null) {
    const message = 'A code fence or comment is never closed, or a list is nested 50 deep. It hides all that follows.';
    problems.push(error(unclosed, message, 'Close it.'));
  }
  const outline = sectionsOf(lines, problems);
  return outline.tasks.length > MAX_TASKS ? tooLarge('5,000 tasks', problems) : outline;
}

function lineOf(outline: TaskOutline, field: keyof Metadata): number {
  return (outline.metadata.find((entry) => entry.field === field)?.line ?? outline.heading).number;
}

function readTask(outline: TaskOutline, protocol: Protocol | undefined, problems: Problem[]): PlanTask {
  const metadata = readMetadata(outline.metadata, problems);
  const { criteria, notes } = readCriteria(outline.criteria, problems);
  const requirements = proseOf(outline.requirements);
  const description = [
    proseOf(outline.description),
    requirements && `### Requirements\n${requirements}`,
    proseOf(notes),
  ]
    .filter(Boolean)
    .join('\n\n');
  const line = outline.heading.number;
  if (!outline.title && !description.trim() && criteria.length === 0) {
    problems.push(error(line, `Task "${outline.name}" asks for nothing.`, 'Give it a description.'));
  }
  lintHints(criteria, [...metadata.frozen, ...(protocol?.protected ?? [])], problems);
  lintOnce(criteria, problems);
  lintRequirements(outline.requirements, criteria, problems);
  if (protocol)
    lintNeeds({ module: metadata.module, moduleLine: lineOf(outline, 'module') }, criteria, protocol, problems);
  return {
    name: outline.name,
    title: outline.title || outline.name,
    description,
    criteria: criteria.map(({ id, text, hints, once }) => ({
      id,
      text,
      hints: hints.map(({ hint }) => hint),
      ...(once && { once }),
    })),
    ...metadata,
    line,
  };
}

/** Reads a plan and finds all its problems, in line order. The plan may run only if none of them is an error. */
export function parsePlan(source: string, protocol?: Protocol): ParsedPlan {
  const problems: Problem[] = [];
  const { title, intro, tasks: outlines } = readOutline(source, problems);
  const dependsLines = new Map(outlines.map((task) => [readTask(task, protocol, problems), lineOf(task, 'dependsOn')]));
  const tasks = [...dependsLines.keys()];
  checkGraph(tasks, (task) => dependsLines.get(task)!, problems);
  return { plan: { title, intro: proseOf(intro), tasks }, problems: problems.sort((a, b) => a.line - b.line) };
}
