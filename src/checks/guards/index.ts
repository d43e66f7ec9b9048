import type { ValidatorResult } from '../../../machines/schemas.js';
import { createRedactor } from '../../system/redact.js';
import { plain } from '../../system/text.js';
import { oldPathOf } from '../diff.js';
import { reachOf } from './command-reach.js';
import { pathMatcher } from './globs.js';
import { findHygieneFaults } from './hygiene.js';
import type { GuardInput } from './input.js';
import { findNarrowedConfig } from './runner-config.js';
import { findScopeBreaches } from './scope.js';
import { findLostTests, findNewMarkers } from './test-cases.js';
import { findCommandChanges } from './test-command.js';

export type { GuardInput } from './input.js';

const MOST_FINDINGS_SHOWN = 20;

/** Judges a task's whole diff: one result each for `scope`, `hygiene` and `test-integrity`. */
export async function runGuards(input: GuardInput): Promise<ValidatorResult[]> {
  const [hygiene, integrity] = await Promise.all([findHygieneFaults(input), findWeakenedTests(input)]);
  return [
    resultOf('scope', 'blocker', findScopeBreaches(input), 'All changes are within the scope of the task.'),
    resultOf(
      'hygiene',
      'blocker',
      [...(input.strays ?? []), ...hygiene],
      'No secret, conflict marker or outside link was found.',
    ),
    resultOf('test-integrity', 'warn', integrity, 'No deleted, skipped or bypassed test was found.'),
  ];
}

async function findWeakenedTests(input: GuardInput): Promise<string[]> {
  const [before, after] = await Promise.all([reachOf(input, 'before'), reachOf(input, 'after')]);
  const mayChange = pathMatcher(input.changesTests ?? []);
  const unasked = { ...input, changes: input.changes.filter((change) => !mayChange(oldPathOf(change))) };
  return [
    ...(await findLostTests(input, { before: [...before.mentions], after: [...after.mentions] }, mayChange)),
    ...(await findNewMarkers(unasked)),
    ...(await findCommandChanges(unasked, before, after, mayChange)),
    ...(await findNarrowedConfig(unasked)),
  ];
}

function resultOf(id: string, severity: 'warn' | 'blocker', findings: string[], allClear: string): ValidatorResult {
  if (findings.length === 0) return { validator_id: id, severity: 'pass', justification: allClear };
  const shown = findings.slice(0, MOST_FINDINGS_SHOWN);
  if (findings.length > shown.length) shown.push(`and ${findings.length - shown.length} more`);
  return { validator_id: id, severity, justification: createRedactor([])(plain(shown.join('\n'))) };
}
