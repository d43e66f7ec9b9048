import type { Criterion } from '../../../machines/schemas.js';
import { automatedHints } from '../../work/judge/hints.js';

/**
 * The tasks' lists of criteria, without what an earlier list checks already. A hint may use the files of the commands
 * before it, so it is a repeat only after the same commands, and a list is cut only from its end.
 */
export function withoutRepeats(lists: Criterion[][]): Criterion[][] {
  const seen = new Set<string>();
  return lists.flatMap((list) => {
    let commands = '';
    let needed = 0;
    list.forEach((criterion, index) => {
      for (const hint of automatedHints([criterion])) {
        const key = commands + JSON.stringify({ ...hint, source: undefined });
        if (!seen.has(key)) needed = index + 1;
        seen.add(key);
        if (hint.kind === 'shell' || hint.kind === 'http') commands = key;
      }
    });
    return needed > 0 ? [list.slice(0, needed)] : [];
  });
}
