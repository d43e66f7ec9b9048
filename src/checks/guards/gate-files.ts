// Which of a task's changes are changes to its own gates, told from names and commands without running anything.
import { posix } from 'node:path';
import { oldPathOf, type FileChange } from '../diff.js';
import { placeOfRecipe, reachOf, wordsOf, type Reach } from './command-reach.js';
import { pathMatcher } from './globs.js';
import { isCode, linesOf, type GuardInput } from './input.js';
import { onlyWidens } from './test-command.js';
import { hasTestName } from './test-syntax.js';

/** The commands that judge a task. */
export interface GateCommands {
  /** The test command and the command validators, which judge every task. */
  standing: string[];
  /** The task's own shell hints. */
  hints: string[];
  spec: string;
}

/** How to put the base's gates beside the new code. */
export interface GateEdits {
  /** The files that existed, and whose change may have bent a gate. */
  edited: string[];
  /** These changes are undone whole. Besides the edited files, they hold the tests that were added or moved. */
  undone: FileChange[];
  /** For each package.json, the scripts that get their old text back. Its dependencies stay as they are now. */
  scripts: Map<string, string[]>;
  /** The commands whose own script, recipe or settings were edited. */
  bent: Set<string>;
}

const TEST_FOLDER =
  /(?:^|\/)(?:tests?|__tests__|e2e|_*fixtures?_*|test[_-]?data|__snapshots__|__mocks__|goldens?)\/|^(?:(?!src\/|lib\/)[^/]+\/)*(?:specs?|snapshots|expected)\//i;
const TEST_DATA = /\.(?:snap|ambr|golden|expected|approved)(?:\.\w+)?$|^(?:expected|golden)(?:[._-]|$)/;
const RUNNER_SETTINGS =
  /^(?:(?:jest|vitest|playwright|ava)\.(?:config|setup)\.\w+|\.mocharc\.\w+|\.?pytest\.(?:ini|toml)|conftest\.py|\.rspec)$/;
const LINTER_SETTINGS =
  /^(?:eslint\.config\.\w+|\.(?:eslint|prettier)(?:rc(?:\.\w+)?|ignore)|\.flake8|\.?(?:ruff|clippy)\.toml|\.?mypy\.ini|\.golangci\.\w+|\.rubocop\.yml)$/;
const CHECK_NAME =
  /(?:^|[^a-z])(?:tests?|specs?|(?:type)?checks?|verify|validate|lint|assert|smoke|accept(?:ance)?|gates?|e2e|ci)(?![a-z])/i;
const PRODUCT_FOLDER = /(?:^|\/)(?:src|lib|app|cmd|pkg)\//;
const SUCCEEDS_AT_ONCE = /^(?:exit(?: 0)?|true|:|(?:process\.|sys\.)?exit\(0?\));?$/;

export const LINTER = /lint|prettier|fmt\b|format|typecheck|\b(?:black|ruff|flake8|mypy|tsc|clippy|rubocop)\b/;

/** A test, or something that only tests read. */
function belongsToTests(path: string): boolean {
  const name = posix.basename(path);
  return hasTestName(path) || TEST_FOLDER.test(path) || TEST_DATA.test(name) || RUNNER_SETTINGS.test(name);
}

export const reachOfCommand = (input: GuardInput, command: string): Promise<Reach> =>
  reachOf({ ...input, testCommand: command }, 'before');

async function doesNothing(input: GuardInput, change: FileChange): Promise<boolean> {
  const lines = (await linesOf(input, 'after', change)).map((line) => line.trim());
  const first = lines.find((line) => isCode(line) && !/^(?:#!|set -|import sys$)/.test(line));
  return first === undefined || SUCCEEDS_AT_ONCE.test(first);
}

/**
 * A hint may run a check, or the very program that the task is to change, as `node cli.js --flag` does.
 * The old program is bound to fail such a hint, so only a check is put back.
 */
async function isCheck(input: GuardInput, change: FileChange, hint: string, spec: string): Promise<boolean> {
  const path = oldPathOf(change);
  if (change.status === 'modified' && (await doesNothing(input, change))) return true;
  if (PRODUCT_FOLDER.test(path)) return false;
  if (CHECK_NAME.test(path)) return true;
  // With no argument and nobody reading its output, the script alone decides whether the criterion holds.
  const words = wordsOf(hint);
  const decidesAlone = words.length <= 2 && posix.normalize(words.at(-1) ?? '') === path;
  return decidesAlone && /\.(?:ba)?sh$|^(?:scripts?|tools)\//.test(path) && !spec.includes(posix.basename(path));
}

/** A new test may need the new helpers and fixtures, so it goes with them, unless a file that stays lists it. */
function addedTests(changes: FileChange[], undone: Set<FileChange>): FileChange[] {
  const isNew = (change: FileChange): boolean => change.status === 'added' && belongsToTests(change.path);
  const staying = changes.flatMap((change) => (undone.has(change) || isNew(change) ? [] : change.added)).join('\n');
  // Rust names a module's file without its extension.
  const isListed = (path: string): boolean => staying.includes(posix.basename(path)) || /\bsrc\/.*\.rs$/.test(path);
  return changes.filter((change) => isNew(change) && !isListed(change.path));
}

/** Null when the task has changed nothing that a gate runs or reads, beyond what `Changes-tests` allows. */
export async function findGateEdits(input: GuardInput, commands: GateCommands): Promise<GateEdits | null> {
  const mayChange = pathMatcher(input.changesTests ?? []);
  const changes = input.changes.filter((change) => !mayChange(oldPathOf(change)));
  const existing = changes.filter(({ status }) => status !== 'added');
  if (existing.length === 0) return null;

  const undone = new Set(existing.filter((change) => belongsToTests(oldPathOf(change))));
  const scripts = new Map<string, string[]>();
  const bent = new Set<string>();
  for (const command of new Set([...commands.standing, ...commands.hints])) {
    const isStanding = commands.standing.includes(command);
    const reach = await reachOfCommand(input, command);
    const lints = LINTER.test([command, ...reach.recipes.values()].join('\n'));
    for (const change of existing) {
      const path = oldPathOf(change);
      const isRun = reach.scripts.has(path) && (isStanding || (await isCheck(input, change, command, commands.spec)));
      const recipes = await editedRecipes(input, command, reach, path, isStanding);
      if (!isRun && recipes.length === 0 && !(lints && LINTER_SETTINGS.test(posix.basename(path)))) continue;
      bent.add(command);
      if (posix.basename(path) !== 'package.json' || change.status !== 'modified') undone.add(change);
      else scripts.set(path, [...(scripts.get(path) ?? []), ...recipes]);
    }
  }

  const isOnlyMoved = ({ status, added, removed }: FileChange): boolean =>
    status === 'renamed' && added.length + removed.length === 0;
  const edited = [...[...undone].filter((change) => !isOnlyMoved(change)).map(oldPathOf), ...scripts.keys()];
  return edited.length > 0 ? { edited, undone: [...undone, ...addedTests(changes, undone)], scripts, bent } : null;
}

/** The names of the package scripts or make targets in one file that the command ran, and that now do less or else. */
async function editedRecipes(
  input: GuardInput,
  command: string,
  before: Reach,
  path: string,
  isStanding: boolean,
): Promise<string[]> {
  const here = [...before.recipes].filter(([recipe]) => placeOfRecipe(recipe).path === path);
  if (here.length === 0) return [];
  const after = await reachOf({ ...input, testCommand: command }, 'after');
  return here.flatMap(([recipe, text]) => {
    const { name } = placeOfRecipe(recipe);
    const now = after.recipes.get(recipe);
    const checks = isStanding || CHECK_NAME.test(name) || SUCCEEDS_AT_ONCE.test(now ?? '');
    return checks && !onlyWidens(text, now) ? name : [];
  });
}
