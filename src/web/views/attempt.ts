import { join } from 'node:path';
import type { ValidatorResult } from '../../../machines/schemas.js';
import { resultsOf } from '../../../machines/task/rules/judgement.js';
import type { Context } from '../../operations/context.js';
import { resolveId } from '../../operations/records.js';
import { allRedacted, redacted } from '../../operations/redacted.js';
import { diffOf } from '../../operations/tasks.js';
import { readAttempt } from '../../store/attempts.js';
import { attemptFolder } from '../../store/paths.js';
import { Refusal } from '../../system/errors.js';
import { readText, stampOf } from '../../system/files.js';
import { readLogEnd } from '../../system/log-file.js';
import { clip } from '../../system/text.js';
import type { Source } from '../live.js';

/** More than this makes a page slow. The files keep the rest. */
const MOST_CHARACTERS = 200_000;

export interface AttemptParts {
  verdicts: { results: ValidatorResult[] };
  prompt: { text: string };
  output: { stdout: string; stderr: string };
  diff: { text: string };
}

function endOf(context: Context, path: string): string {
  const { text, skippedBytes } = readLogEnd(path, MOST_CHARACTERS);
  // A line that was cut could start in the middle of a secret.
  const whole = skippedBytes > 0 ? `[… earlier output is in ${path} …]\n${text.replace(/^.*\n?/, '')}` : text;
  return redacted(context, whole);
}

/** One part of one attempt. The parts are large, so each is read only when it is looked at. */
export function attemptSource(context: Context, id: string, attempt: string, part: string): Source {
  const folder = attemptFolder(context.repository.stateDir, resolveId(context, 'task', id), Number(attempt));
  const from = <View>(names: string[], read: (...paths: string[]) => View | Promise<View>): Source<View> => {
    const paths = names.map((name) => join(folder, name));
    return { read: () => read(...paths), stamp: () => paths.map(stampOf).join() };
  };
  const sources: { [Part in keyof AttemptParts]: Source<AttemptParts[Part]> } = {
    verdicts: from(['result.json'], () => allRedacted(context, { results: resultsOf(readAttempt(folder).judgement) })),
    prompt: from(['prompt.md'], (path) => ({ text: clip(redacted(context, readText(path) ?? ''), MOST_CHARACTERS) })),
    output: from(['stdout.log', 'stderr.log'], (stdout, stderr) => ({
      stdout: endOf(context, stdout),
      stderr: endOf(context, stderr),
    })),
    diff: from(['result.json'], async () => {
      const diff = await diffOf(context, { work: readAttempt(folder).work ?? null }, '--patch');
      return { text: clip(diff ?? '', MOST_CHARACTERS) };
    }),
  };
  if (Object.hasOwn(sources, part)) return sources[part as keyof AttemptParts];
  throw new Refusal('not_found', 'An attempt has no such part.', `It has: ${Object.keys(sources).join(', ')}.`);
}
