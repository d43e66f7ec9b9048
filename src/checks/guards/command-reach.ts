import { posix } from 'node:path';
import { readLines, type GuardInput, type Side } from './input.js';
import { readManifest } from './manifest.js';

/** The scripts and files that the test command uses, as far as that can be told without running it. */
export interface Reach {
  /** The text of package scripts and make targets, by a name to show. */
  recipes: Map<string, string>;
  /** Files that are run as programs. */
  scripts: Set<string>;
  /** Every argument, read as a path or glob. */
  mentions: Set<string>;
}

const WRAPPER = /^(?:\w+=.*|env|cross-env|exec|time|timeout|\d+[sm]?|npx|c8|nyc|if|then|do|!|-.*)$/;
const INTERPRETER = /^(?:\.|source|(?:ba|z|da)?sh|node|tsx|ts-node|python[\d.]*|ruby|perl|php)$/;
const PACKAGE_RUNNER = /^(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|turbo|lerna|nx)$/;
const ALL_PACKAGES = /^(?:turbo|lerna|nx|-r|-ws?|--recursive|--filter|(?:--)?workspaces?)$/;
const TEST_TOOLING = /test|spec|check|verify|(?:^|\/)(?:scripts?|ci|tools)\//i;
const PRODUCT = /(?:^|\/)(?:src|lib|bin)\//;
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export function wordsOf(command: string): string[] {
  return command.match(/[^\s"'()]+/g) ?? [];
}

/** The script or target, and its file, that a key of `Reach.recipes` stands for. */
export function placeOfRecipe(recipe: string): { name: string; path: string } {
  const [, name = '', path = ''] = /"(.*)" in (.*)$/s.exec(recipe) ?? [];
  return { name, path };
}

export async function reachOf(input: GuardInput, side: Side): Promise<Reach> {
  const reach: Reach = { recipes: new Map(), scripts: new Set(), mentions: new Set() };

  let scriptDepth = 0;

  async function followRecipe(name: string, text: string, folder: string): Promise<void> {
    if (reach.recipes.has(name)) return;
    reach.recipes.set(name, text);
    await follow(text, folder);
  }

  async function followPackage(folder: string, words: string[]): Promise<void> {
    const path = posix.join(folder, 'package.json');
    const scripts = Object.entries((await readManifest(input, side, path)).scripts);
    const isCalled = (name: string): boolean =>
      words.some((word) => (word.endsWith('*') ? name.startsWith(word.split('*')[0]!) : name === word));
    for (const [name, text] of scripts) {
      if (isCalled(name) || isCalled(name.replace(/^(?:pre|post)/, ''))) {
        await followRecipe(`the script "${name}" in ${path}`, text, folder);
      }
    }
  }

  async function followMake(folder: string, words: string[]): Promise<void> {
    const named = optionOf(words, /^(?:-f|--file)$/);
    for (const path of (named ? [named] : MAKEFILES).map((name) => posix.join(folder, name))) {
      const lines = await readLines(input, side, path);
      for (const [name, text] of makeRecipes(lines, words)) await followRecipe(`"${name}" in ${path}`, text, folder);
    }
  }

  async function followScript(path: string, folder: string, isShell: boolean): Promise<void> {
    if (reach.scripts.has(path) || path.startsWith('..')) return;
    // A test script may also start the program under test.
    // Changing that program is the task's job, so it is not followed.
    if ((scriptDepth > 0 || PRODUCT.test(path)) && !TEST_TOOLING.test(path)) return;
    reach.scripts.add(path);
    scriptDepth++;
    if (isShell) await follow((await readLines(input, side, path)).join('\n'), folder);
    scriptDepth--;
  }

  async function follow(text: string, start: string): Promise<void> {
    let folder = start;
    for (const command of text.replace(/^[ \t]*#.*/gm, '').split(/[;&|\n]/)) {
      const all = wordsOf(
        command
          .trim()
          .replace(/^[@+-]+/, '')
          .replace('$(MAKE)', 'make'),
      );
      const first = all.findIndex((word) => !WRAPPER.test(word));
      const [program = '', ...rest] = all.slice(first < 0 ? all.length : first);
      const words = rest.flatMap((word) => word.split('='));
      const operands = words.filter((word) => /^[^-/$!]/.test(word));
      const at = (path = '.'): string => posix.join(folder, path);
      const tool = posix.basename(program);
      const place = at(optionOf(words, /^(?:-C|--prefix|--dir|--cwd|--directory)$/));
      if (tool !== 'make' && !PACKAGE_RUNNER.test(tool)) operands.forEach((word) => reach.mentions.add(at(word)));

      if (program === 'cd') folder = at(operands[0]);
      else if (tool === 'make') await followMake(place, words);
      else if (PACKAGE_RUNNER.test(tool) || words.includes('--run')) {
        const names = operands.map((word) => (word === 't' ? 'test' : word));
        const members = [tool, ...words].some((word) => ALL_PACKAGES.test(word)) ? changedPackages(input) : [];
        for (const each of [place, ...members]) await followPackage(each, names);
      } else if (INTERPRETER.test(tool) && words.includes('-c')) await follow(rest.join(' '), folder);
      else if (INTERPRETER.test(tool) && !words.includes('-m')) {
        const isShell = /sh$|^\.$|^source$/.test(tool);
        const script = operands.find((word) => isShell || /\.\w+$/.test(word));
        if (script) await followScript(at(script), folder, isShell);
      } else if (/^[^/$].*\//.test(program) && !program.includes('node_modules/')) {
        await followScript(at(program), folder, /\.(?:ba)?sh$|\/\w+$/.test(program));
      }
    }
  }

  await follow(input.testCommand ?? '', '.');
  return reach;
}

function optionOf(words: string[], option: RegExp): string | undefined {
  const index = words.findIndex((word) => option.test(word));
  return index < 0 ? undefined : words[index + 1];
}

function changedPackages({ changes }: GuardInput): string[] {
  return changes.filter(({ path }) => path.endsWith('/package.json')).map(({ path }) => posix.dirname(path));
}

/** The recipes of the goals and their prerequisites, and the variables that those recipes start a command with. */
function makeRecipes(lines: string[], words: string[]): Map<string, string> {
  const rules = new Map<string, { needs: string[]; commands: string[] }>();
  let current: string[][] = [];
  for (const line of lines.join('\n').replaceAll('\\\n', ' ').split('\n')) {
    const [, names, operator, rest = ''] = /^([^\s#:=][^:=]*?)([:?+]?=|::?)(.*)/.exec(line) ?? [];
    if (line.startsWith('\t')) for (const commands of current) commands.push(line.trim());
    if (names === undefined) continue;
    const isVariable = operator!.endsWith('=');
    const [needs = '', ...inline] = isVariable ? ['', rest] : rest.split('#')[0]!.split(';');
    current = wordsOf(names).map((name) => {
      const key = isVariable ? `$(${name})` : name;
      const rule = rules.get(key) ?? { needs: [], commands: [] };
      rules.set(key, rule);
      rule.needs.push(...wordsOf(needs));
      rule.commands.push(...inline.map((command) => command.trim()));
      return rule.commands;
    });
  }
  const goals = words.filter((word) => rules.has(word));
  const reached = new Set(goals.length > 0 ? goals : [...rules.keys()].filter((name) => /^\w/.test(name)).slice(0, 1));
  const recipes = new Map<string, string>();
  for (const name of reached) {
    const rule = rules.get(name);
    if (!rule) continue;
    recipes.set(name, rule.commands.join('\n'));
    const programs = rule.commands.flatMap((command) => /^[@+-]*(\$\(\w+\))/.exec(command)?.[1] ?? []);
    for (const next of [...rule.needs, ...programs]) reached.add(next);
  }
  return recipes;
}
