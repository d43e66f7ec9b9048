import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../system/files.js';
import { plain } from '../system/text.js';
import type { Resources } from '../work/resources.js';
import type { StepProgress } from './messages.js';

/**
 * Gives a function that adds a worker's lines to the job's log, each once, even across a restart.
 * `whereKept` says where a coder's work is kept; it is null for a check.
 */
export function relayTo(resources: Resources, key: string, whereKept: string | null): (progress: StepProgress) => void {
  const file = join(resources.dir, `shown-${key}`);
  let [shownRun = '', shownCount = '0'] = readText(file)?.split(' ') ?? [];
  return ({ worker, run, count, lines }) => {
    const isNew = run !== shownRun;
    const fresh = count - (isNew ? 0 : Number(shownCount));
    if (!isNew && fresh <= 0) return;
    if (isNew && shownRun && whereKept) resources.note(`A coder's worker was lost. ${whereKept}`);
    const missed = fresh - lines.length;
    const news = [
      ...(isNew && shownRun ? [`its worker was lost, and the step starts again on ${worker}`] : []),
      ...(isNew && !shownRun && whereKept ? [`coding on ${worker}`] : []),
      ...(missed > 0 ? [`[${missed} lines left out]`] : []),
      ...lines.slice(Math.max(0, -missed)),
    ];
    const redact = resources.redactor();
    resources.log(news.map((line) => redact(plain(line))));
    [shownRun, shownCount] = [run, String(count)];
    mkdirSync(resources.dir, { recursive: true, mode: 0o700 });
    writeFileSync(file, `${shownRun} ${shownCount}`);
  };
}
