import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Usage } from '../../../machines/schemas.js';
import type { Question, QuotedDiff } from '../../agents/questions/question.js';
import { FaultError } from '../../system/errors.js';
import { clip, plain } from '../../system/text.js';
import { faultOfEnding, runAgent } from '../agent/run.js';
import { once } from '../once.js';
import type { Resources } from '../resources.js';
import { placeOf } from '../worktree/prepare.js';
import { withCleanWorktree } from './check.js';
import { setInstructionsAside } from './instruction-files.js';

const MOST_QUOTED_BYTES = 60_000;

export interface ModelRequest<Answer> {
  name: string;
  role: Exclude<Usage['role'], 'coder'>;
  commit: string;
  /** The diff is from here; null for none. */
  start: string | null;
  question(subject: { diff: QuotedDiff; nonce: string }): Question<Answer>;
}

export type ModelReply<Answer> = { answer: Answer } | { failure: string } | { limitedUntil: number };

/** A large diff is never cut: the judge gets it as a file. */
async function diffFor(
  resources: Resources,
  { start, commit }: ModelRequest<unknown>,
  scratch: string,
): Promise<QuotedDiff> {
  if (start === null) return null;
  const text = await resources.git.run([
    'diff-tree',
    '-p',
    '-M',
    '--no-ext-diff',
    '--no-textconv',
    '--no-color',
    start,
    commit,
  ]);
  const bytes = Buffer.byteLength(text);
  if (bytes <= MOST_QUOTED_BYTES) return { text };
  const file = join(scratch, 'change.diff');
  mkdirSync(scratch, { recursive: true });
  writeFileSync(file, text);
  return { file, bytes };
}

/** Puts one question to the judge, read-only, in a clean worktree of the commit. */
export function askModel<Answer>(resources: Resources, request: ModelRequest<Answer>): Promise<ModelReply<Answer>> {
  const { judge, limits } = resources.setup.protocol;
  if (!judge) return Promise.resolve({ failure: 'The protocol names no judge.' });
  const { name, role, commit } = request;
  return withCleanWorktree(resources, name, commit, false, async (worktree, freeSlot): Promise<ModelReply<Answer>> => {
    freeSlot();
    const place = placeOf(worktree);
    await setInstructionsAside(resources, place);
    const nonce = await once(resources, `${name}-nonce`, z.string(), () => randomBytes(8).toString('hex'));
    const question = request.question({ diff: await diffFor(resources, request, place.scratch), nonce });
    const { prompt, schema } = question;
    resources.log([`${role}: asking ${judge.agent}`]);
    try {
      const result = await runAgent(resources, {
        name,
        role,
        settings: judge,
        model: judge.model ?? null,
        place,
        prompt,
        schema,
        timeoutMs: limits.check_timeout,
      });
      const { ending, stopped } = result;
      if (stopped)
        return { failure: `The judge did not finish (${stopped === 'deadline' ? 'check_timeout' : stopped}).` };
      if (ending.kind === 'usage_limit') return { limitedUntil: ending.until };
      if (ending.kind !== 'finished')
        return { failure: faultOfEnding(judge, result)?.message ?? `The judge crashed: ${ending.detail}` };
      const answer = question.parse(result.text);
      return answer
        ? { answer }
        : { failure: `The judge's answer is not a verdict: ${clip(resources.redactor()(plain(result.text)), 300)}` };
    } catch (error) {
      if (error instanceof FaultError) return { failure: error.message };
      throw error;
    }
  });
}
