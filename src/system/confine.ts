import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { isInside, realPath } from './real-path.js';

export type Confinement = 'bubblewrap' | 'sandbox-exec';

/** Paths and their access. The rule for the deeper path wins, and for the same path the stricter. Missing paths are skipped. */
export interface Access {
  readOnly: string[];
  hidden: string[];
  writable: string[];
}

interface Rule {
  path: string;
  access: keyof Access;
}

interface Tool {
  name: Confinement;
  program: string;
  argumentsFor: (rules: Rule[]) => string[];
}

let probed: Tool | null | undefined;

/** The kind of confinement that really works here, if any. */
export function confinementAvailable(): Confinement | null {
  return workingTool()?.name ?? null;
}

/** Wraps a command line. Where `confinementAvailable()` is null, it comes back as it was. */
export function confine(argv: string[], access: Access): string[] {
  const tool = workingTool();
  return tool ? [tool.program, ...tool.argumentsFor(rulesOf(access)), '--', ...argv] : argv;
}

function workingTool(): Tool | null {
  if (probed === undefined) probed = installedTools().find(works) ?? null;
  return probed;
}

function installedTools(): Tool[] {
  if (process.platform === 'darwin') {
    return [{ name: 'sandbox-exec', program: '/usr/bin/sandbox-exec', argumentsFor: seatbeltArguments }];
  }
  // The path is absolute because a job has a PATH of its own.
  const program = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'bwrap'))
    .find((path) => isAbsolute(path) && existsSync(path));
  return program ? [{ name: 'bubblewrap', program, argumentsFor: bubblewrapArguments }] : [];
}

/** Containers and hardened kernels often have the program but forbid what it does. */
function works(tool: Tool): boolean {
  const rules = rulesOf({ readOnly: ['/usr'], hidden: ['/var'], writable: ['/var/tmp'] });
  const probe = [...tool.argumentsFor(rules), '--', '/bin/sh', '-c', ':'];
  return spawnSync(tool.program, probe, { cwd: '/', stdio: 'ignore', timeout: 10_000 }).status === 0;
}

/** Parents come before their children. */
function rulesOf(lists: Access): Rule[] {
  const byPath = new Map<string, Rule>();
  for (const access of ['writable', 'readOnly', 'hidden'] as const) {
    for (const path of lists[access].filter((each) => existsSync(each)).map(realPath)) {
      byPath.set(path, { path, access });
    }
  }
  return [...byPath.values()].sort((a, b) => a.path.length - b.path.length);
}

/** The writable folders above the rules' paths, deepest first. By renaming one, a coder could move a guarded path aside. */
function parentsOf(rules: Rule[]): string[] {
  const parents = new Set<string>();
  for (const { path } of rules) {
    for (let parent = dirname(path); parent !== '/'; parent = dirname(parent)) parents.add(parent);
  }
  const isLoose = (folder: string): boolean => {
    const rule = rules.findLast(({ path }) => isInside(path, folder));
    return !rule || (rule.access === 'writable' && rule.path !== folder);
  };
  return [...parents].filter(isLoose).sort((a, b) => b.length - a.length);
}

function bubblewrapArguments(rules: Rule[]): string[] {
  const emptied = rules.filter(({ path, access }) => access === 'hidden' && statSync(path).isDirectory());
  const mount = (rule: Rule): string[] => {
    if (emptied.includes(rule)) return ['--tmpfs', rule.path];
    if (rule.access === 'hidden') return ['--ro-bind', '/dev/null', rule.path];
    return [rule.access === 'readOnly' ? '--ro-bind' : '--bind', rule.path, rule.path];
  };
  return [
    ...['--unshare-user', '--cap-drop', 'ALL', '--dev-bind', '/', '/'],
    // Without this, Linux lets root start no sandbox inside ours, and Codex can run no command.
    ...(process.getuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : []),
    // Each parent becomes a mount point, which cannot be renamed. The deepest go first, so that the topmost covers the
    // rest and files can still be moved and hard-linked between them.
    ...parentsOf(rules).flatMap((parent) => ['--dev-bind', parent, parent]),
    ...rules.flatMap(mount),
    ...emptied.flatMap(({ path }) => ['--remount-ro', path]),
  ];
}

/** In a Seatbelt profile the last rule that matches wins. */
function seatbeltArguments(rules: Rule[]): string[] {
  const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&')}"`;
  const statements = rules.flatMap(({ path, access }) => {
    const below = `(subpath ${quoted(path)})`;
    const reach = access === 'hidden' ? 'deny' : 'allow';
    return [
      `(${reach} file-read-data ${below})`,
      `(${reach} network-outbound (remote unix-socket ${below}))`,
      `(${access === 'writable' ? 'allow' : 'deny'} file-write* ${below})`,
    ];
  });
  const pins = parentsOf(rules).map((parent) => `(deny file-write* (literal ${quoted(parent)}))`);
  return ['-p', ['(version 1)', '(allow default)', ...statements, ...pins].join('\n')];
}
