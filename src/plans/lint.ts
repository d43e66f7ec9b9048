import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Hint } from '../../machines/schemas.js';
import type { Protocol } from '../config/protocol.js';
import type { PlacedCriterion } from './criteria.js';
import { BULLET, type Line } from './markdown.js';
import { compilePattern } from './pattern.js';
import { error, warning, type PlanTask, type Problem } from './plan.js';

const ALWAYS_SUCCEEDS = /^(?:echo|printf)\b[^|&;<>`$\n]*$|(?:^|\|\| ?|; ?)(?:(?:\/usr)?(?:\/bin\/)?true|:|exit 0);?$/;

function provesNothing(hint: Hint): boolean {
  if (hint.kind === 'shell') return ALWAYS_SUCCEEDS.test(hint.command);
  if (hint.kind !== 'grep') return false;
  const pattern = compilePattern(hint.pattern);
  return ['a', '#', '0'].every((text) => pattern.test(text));
}

/** Warns of a `[once]` that changes nothing. */
export function lintOnce(criteria: PlacedCriterion[], problems: Problem[]): void {
  for (const { once, hints, text, line } of criteria) {
    if (once && hints.every(({ hint }) => hint.kind === 'manual')) {
      const message = '[once] changes nothing here, since only automated hints are checked again.';
      problems.push(warning(line, message, 'Remove it, or add a hint.'));
    } else if (!once && /(?<!`)\[once\](?![`(])/i.test(text)) {
      problems.push(warning(line, 'This [once] is read as text.', 'Put it at the end of the line, with the hints.'));
    }
  }
}

/** Warns of checks that cannot fail, and of checks on files that the coder may not change. */
export function lintHints(criteria: PlacedCriterion[], frozen: string[], problems: Problem[]): void {
  const isFrozen = picomatch(frozen, { dot: true });
  for (const { hint, line } of criteria.flatMap(({ hints }) => hints)) {
    if (provesNothing(hint)) {
      problems.push(
        warning(line, `[${hint.source}] proves nothing.`, 'Check something that fails until the work is done.'),
      );
    }
    if ('path' in hint && isFrozen(posix.normalize(hint.path))) {
      const message = `[${hint.source}] is aimed at a frozen path, which the task may not change.`;
      problems.push(warning(line, message, 'Check another file, or take this one out of Frozen or protected.'));
    }
  }
}

/** Matches the `[proves:]` links with the `- id: text` bullets under "Requirements". */
export function lintRequirements(requirements: Line[], criteria: PlacedCriterion[], problems: Problem[]): void {
  const declared = new Map<string, number>();
  for (const { text, number, literal } of requirements) {
    const bullet = literal ? null : BULLET.exec(text);
    const id = bullet && /^[*`]{0,2}(\w[\w.-]*)[*`]{0,2} ?:/.exec(text.slice(bullet[0].length))?.[1];
    if (id) declared.set(id, number);
  }
  for (const { proves, line } of criteria) {
    for (const id of proves.filter((name) => !declared.has(name))) {
      problems.push(
        error(line, `[proves: ${id}] names an unknown requirement.`, `Add "- ${id}: …" under "### Requirements".`),
      );
    }
  }
  const proven = new Set(criteria.flatMap(({ proves }) => proves));
  for (const [id, line] of declared) {
    if (!proven.has(id)) problems.push(warning(line, `Nothing proves "${id}".`, `Add [proves: ${id}] to a criterion.`));
  }
}

/** Finds what a task asks for and the protocol does not provide. */
export function lintNeeds(
  task: Pick<PlanTask, 'module'> & { moduleLine: number },
  criteria: PlacedCriterion[],
  protocol: Protocol,
  problems: Problem[],
): void {
  if (task.module !== null && !Object.hasOwn(protocol.modules, task.module)) {
    const known = Object.keys(protocol.modules).slice(0, 20).join(', ');
    const remedy = `Add it under modules in the protocol${known && `, or use one of: ${known}`}.`;
    problems.push(error(task.moduleLine, `"${task.module}" is an unknown module.`, remedy));
  }
  for (const { needsJudge, hints, line } of criteria) {
    if (needsJudge && !protocol.judge) {
      problems.push(
        error(line, 'The criterion has no hint, and there is no judge.', 'Add a hint, or set judge in the protocol.'),
      );
    }
    if (!protocol.app && hints.some(({ hint }) => hint.kind === 'http')) {
      problems.push(
        error(line, 'An [http:] hint needs an app to ask.', 'Set app in the protocol to the command that starts it.'),
      );
    }
  }
}
