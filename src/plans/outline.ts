import { findHints, mentionsHint } from './brackets.js';
import { BULLET, headingOf, isBlank, type Line } from './markdown.js';
import { metadataLine, type MetadataLine } from './metadata.js';
import { error, warning, type Problem } from './plan.js';

type Section = 'description' | 'requirements' | 'criteria';

/** The lines of one task, sorted by the part that they belong to. Section headings are left out. */
export interface TaskOutline extends Record<Section, Line[]> {
  name: string;
  title: string;
  heading: Line;
  metadata: MetadataLine[];
  /** The number of its last line. */
  end: number;
}

export interface Sections {
  title: string;
  intro: Line[];
  tasks: TaskOutline[];
}

const SECTIONS = new Map<string, Section>([
  ['description', 'description'],
  ['requirements', 'requirements'],
  ['acceptancecriteria', 'criteria'],
]);
const TASK_FORM = 'Write a task\'s heading as "## Task: id — title".';

function openTask(line: Line): TaskOutline | null {
  const heading = headingOf(line);
  const rest = heading?.level === 2 ? /^task\s*:(.*)$/is.exec(heading.text)?.[1]?.trim() : undefined;
  if (rest === undefined) return null;
  const separator = /[\u2012-\u2015\u2212:]|\s[-\u2010\u2011]+|-+\s/.exec(rest.slice(0, 500));
  const name = rest
    .slice(0, separator?.index)
    .trim()
    .replace(/^(`|\*\*)(.*)\1$/, '$2');
  const title = separator ? rest.slice(separator.index + separator[0].length).trim() : '';
  return {
    name,
    title,
    heading: line,
    end: line.number,
    metadata: [],
    description: [],
    requirements: [],
    criteria: [],
  };
}

/** Flags a criterion, task heading or metadata line in the wrong place. It would otherwise be silently read as prose. */
function checkProse(line: Line, problems: Problem[]): void {
  if (line.literal) return;
  if (BULLET.exec(line.text)?.[2] && mentionsHint(line.text) && findHints(line.text).brackets.length > 0) {
    const remedy = 'Put it under a task\'s "### Acceptance Criteria", or in a code fence if it is an example.';
    problems.push(error(line.number, 'This criterion would never be checked.', remedy));
  } else if (/^task(?: ?:| [\w.-]+ ?[:—–]| [\w.-]+ - )/i.test(headingOf(line)?.text ?? '')) {
    problems.push(warning(line.number, 'This heading does not start a task.', TASK_FORM));
  } else if (line.text.startsWith('**') && metadataLine(line)?.field) {
    problems.push(warning(line.number, 'This metadata is read as prose.', "Move it to just under its task's heading."));
  }
}

function fillTask(task: TaskOutline, body: Line[], problems: Problem[]): void {
  let section: Section | 'head' | 'outside' = 'head';
  let hasCriteria = false;
  let hasProse = false;
  let warned = false;
  for (const [index, line] of body.entries()) {
    const heading = headingOf(line);
    const named = heading && SECTIONS.get(heading.text.toLowerCase().replaceAll(/[\s*_:-]/g, ''));
    if (heading && !named && hasCriteria && heading.level <= 2) section = 'outside';
    else if (heading && !named && heading.level <= 3 && section !== 'outside') section = 'description';
    if (section !== 'outside') task.end = line.number;

    const entry: MetadataLine | null = section === 'head' ? metadataLine(line) : null;
    if (named && section !== 'outside') {
      if (named === 'criteria' && hasCriteria) {
        problems.push(error(line.number, `Task "${task.name}" has its criteria twice.`, `Join them. ${TASK_FORM}`));
      }
      hasCriteria ||= named === 'criteria';
      section = named;
    } else if (entry && (entry.field || !hasProse)) {
      const next = body[index + 1];
      task.metadata.push({ ...entry, listFollows: next && BULLET.test(next.text) && !metadataLine(next) });
    } else if (section === 'criteria') {
      task.criteria.push(line);
    } else {
      checkProse(line, problems);
      hasProse ||= !isBlank(line);
      if (section !== 'outside') {
        task[section === 'head' ? 'description' : section].push(line);
      } else if (!warned && !heading && !isBlank(line) && line.literal !== 'comment') {
        warned = true;
        problems.push(
          warning(line.number, 'No coder sees this text.', 'Move it into a task, or before the first one.'),
        );
      }
    }
  }
}

/** Divides a plan into its title, its intro and the parts of each task. */
export function sectionsOf(lines: Line[], problems: Problem[]): Sections {
  const tasks = lines.map(openTask).filter((task) => task !== null);
  const startOf = (index: number): number => (tasks[index]?.heading.number ?? lines.length + 1) - 1;
  tasks.forEach((task, index) => fillTask(task, lines.slice(startOf(index) + 1, startOf(index + 1)), problems));

  const front = lines.slice(0, startOf(0));
  const titleLine = front.find((line) => headingOf(line)?.level === 1);
  const intro = front.filter((line) => line !== titleLine);
  for (const line of intro) checkProse(line, problems);
  if (tasks.length === 0) problems.push(error(1, 'The plan has no tasks.', TASK_FORM));
  return { title: titleLine ? headingOf(titleLine)!.text.replace(/^prd\s*:\s*/i, '') : '', intro, tasks };
}
