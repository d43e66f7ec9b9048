import { posix } from 'node:path';
import type { Hint } from '../../../machines/schemas.js';
import type { SavedWork } from '../../../machines/task/parts.js';
import { healQuestion } from '../../agents/questions/heal.js';
import { LARGEST_FILE_MB, searchable } from '../../checks/file-hints.js';
import { changedFiles } from '../../git/commits.js';
import type { Git } from '../../git/git.js';
import { movesBetween, nameAt } from '../../git/renames.js';
import { parseHint } from '../../plans/hints.js';
import { compilePattern } from '../../plans/pattern.js';
import { Refusal } from '../../system/errors.js';
import { clip } from '../../system/text.js';
import type { Resources } from '../resources.js';
import { askModel } from './ask-model.js';

export type Search = Extract<Hint, { pattern: string }>;

/** A hint that holds on the work and fails on its start commit, or why there is none. */
export type Remedy = { hint: string; by: 'git' | 'judge'; evidence: string } | { none: string };

export interface FailedSearch {
  spec: string;
  criterion: string;
  hint: Search;
  work: SavedWork;
}

const MOST_FILES_NAMED = 500;
const MOST_LINES_TRIED = 20_000;
/** A pattern that matches one of these would pass on any new file. */
const ANY_TEXT = ['', 'qzj 7_qzj.\nqzj\n'];

/** Null unless the commit has a regular file there that a hint may search. */
async function textAt(git: Git, commit: string, path: string): Promise<string | null> {
  const entry = await git.run(['--literal-pathspecs', 'ls-tree', '-l', commit, '--', path]);
  const [, blob, size] = /^100\d+ blob (\w+) +(\d+)\t[^\n]*$/.exec(entry) ?? [];
  if (!blob || Number(size) > LARGEST_FILE_MB * 2 ** 20) return null;
  return searchable(Buffer.from((await git.attempt(['cat-file', 'blob', blob])).stdout));
}

const holds = ({ kind, pattern }: Search, text: string | null): boolean =>
  text !== null && compilePattern(pattern).test(text) === (kind === 'grep');

/** Builds a hint, and refuses one that a plan would read back differently, as when its path holds " in ". */
function searchOf(kind: Search['kind'], pattern: string, path: string): Search {
  const hint = parseHint(`${kind}: ${pattern} in ${path}`) as Search;
  if (hint.path === path) return hint;
  throw new Refusal('bad_hint', `A hint cannot name the file ${path}.`, 'Use a [shell:] hint.');
}

async function prove(git: Git, { work }: FailedSearch, hint: Search, by: 'git' | 'judge'): Promise<Remedy> {
  const [before, after] = await Promise.all([textAt(git, work.start, hint.path), textAt(git, work.commit, hint.path)]);
  if (!holds(hint, after)) return { none: `[${hint.source}] does not hold on the task's work either.` };
  if (holds(hint, before)) return { none: `[${hint.source}] held before the work, so it would prove nothing.` };
  if (hint.kind === 'no-grep') return { hint: hint.source, by, evidence: `${hint.path} has no match` };
  const pattern = compilePattern(hint.pattern);
  const lines = (after ?? '').split('\n', MOST_LINES_TRIED);
  const at = lines.findIndex((line) => pattern.test(line));
  const evidence = at < 0 ? `${hint.path} matches` : `${hint.path}:${at + 1}: ${lines[at]?.trim()}`;
  return { hint: hint.source, by, evidence };
}

async function byJudge(resources: Resources, failed: FailedSearch, moves: Map<string, string>): Promise<Remedy> {
  const { git } = resources;
  const { spec, criterion, hint: old, work } = failed;
  const changed = await changedFiles(git, work.start, work.commit);
  const subject = { spec, criterion, hint: old.source, changedFiles: changed.slice(0, MOST_FILES_NAMED) };
  const reply = await askModel(resources, {
    ...{ name: 'heal', role: 'heal', start: work.start, commit: work.commit },
    question: (given) => healQuestion({ ...given, ...subject }),
  });
  if ('limitedUntil' in reply) return { none: 'The judge is over its usage limit.' };
  if ('failure' in reply) return { none: reply.failure };
  if ('none' in reply.answer) return { none: `The judge has no correction: ${clip(reply.answer.none, 2000)}` };

  const hint = searchOf(old.kind, reply.answer.pattern, posix.normalize(reply.answer.path.trim()));
  const pattern = compilePattern(hint.pattern);
  const useless = (why: string): Remedy => ({ none: `[${hint.source}] ${why}, so it would prove nothing.` });
  if (!changed.includes(hint.path)) return useless('names a file that the work did not change');
  if (ANY_TEXT.some((text) => pattern.test(text))) return useless('matches any text');
  // Look in the file as it was before any move. For a new file, `prove` alone would accept any no-grep pattern.
  const origin = [...moves].find(([, to]) => to === hint.path)?.[0] ?? hint.path;
  if (hint.kind === 'no-grep' && !pattern.test((await textAt(git, work.start, origin)) ?? ''))
    return useless('forbids something that was never there');
  return prove(git, failed, hint, 'judge');
}

function orNone(error: unknown): Remedy {
  if (error instanceof Refusal) return { none: error.message };
  throw error;
}

/** Follows the file if git shows that it moved. Only if that will not do is the judge paid. */
export async function findRemedy(resources: Resources, failed: FailedSearch): Promise<Remedy> {
  const { git } = resources;
  const { hint, work } = failed;
  const path = posix.normalize(hint.path);
  const [atStart, moves] = await Promise.all([
    nameAt(git, work.start, path),
    movesBetween(git, work.start, work.commit),
  ]);
  const moved = moves.get(atStart) ?? atStart;
  const follow = async (): Promise<Remedy> => prove(git, failed, searchOf(hint.kind, hint.pattern, moved), 'git');
  const byGit = moved === path ? { none: `git shows no move of ${path}.` } : await follow().catch(orNone);
  if ('hint' in byGit) return byGit;
  if (resources.setup.protocol.judge) return byJudge(resources, failed, moves).catch(orNone);
  return { none: `${byGit.none} There is no judge to ask: name one in .signalbox/protocol.yml.` };
}
