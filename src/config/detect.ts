import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import * as z from 'zod';
import { messageOf, Refusal } from '../system/errors.js';
import type { AgentName } from './protocol.js';
import { readTextFile } from './text-file.js';

export interface Detected {
  agent: AgentName | null;
  test: string | null;
  prepare: { command: string; inputs: string[] } | null;
  copy: string[];
}

type Commands = Pick<Detected, 'test' | 'prepare'>;

interface Project {
  has: (file: string) => boolean;
  /** Empty when the file is missing. */
  read: (file: string) => string;
}

const MODEL_CLIS = ['claude', 'codex', 'gemini', 'opencode'] as const;
const REQUIREMENTS = [
  ...['requirements.txt', 'requirements-dev.txt', 'requirements_dev.txt', 'dev-requirements.txt'],
  ...['requirements-test.txt', 'requirements_test.txt', 'test-requirements.txt'],
  ...['requirements/test.txt', 'requirements/tests.txt', 'requirements/testing.txt'],
];
const manifestSchema = z.object({
  packageManager: z.string().optional(),
  scripts: z.object({ test: z.string().optional() }).optional(),
});

function readManifest(project: Project): z.output<typeof manifestSchema> {
  try {
    return manifestSchema.parse(JSON.parse(project.read('package.json')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Refusal('bad_project', `package.json cannot be read: ${cause}`, 'Correct it, then run this again.');
  }
}

// Without a lock file, an install must not write one: it would be captured as the coder's work.
function nodeInstall({ has }: Project, packageManager = ''): { tool: string; command: string; inputs: string[] } {
  const named = /^(npm|pnpm|yarn)@/.exec(packageManager)?.[1];
  const tool =
    named ?? (has('pnpm-lock.yaml') || has('pnpm-workspace.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm');
  if (tool === 'pnpm') {
    const command = `pnpm install ${has('pnpm-lock.yaml') ? '--frozen-lockfile' : '--no-lockfile'}`;
    return { tool, command, inputs: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'] };
  }
  if (tool === 'yarn') {
    const modern = has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager);
    const [locked, unlocked] = modern ? ['--immutable', '--no-immutable'] : ['--frozen-lockfile', '--no-lockfile'];
    return { tool, command: `yarn install ${has('yarn.lock') ? locked : unlocked}`, inputs: ['yarn.lock'] };
  }
  const lock = ['npm-shrinkwrap.json', 'package-lock.json'].find(has);
  return { tool, command: lock ? 'npm ci' : 'npm install --no-package-lock', inputs: [lock ?? 'package-lock.json'] };
}

function node(project: Project): Commands | null {
  if (!project.has('package.json')) return null;
  const { scripts, packageManager } = readManifest(project);
  const { tool, command, inputs } = nodeInstall(project, packageManager);
  const script = scripts?.test?.trim();
  return {
    test: script && !script.includes('no test specified') ? `${tool} test` : null,
    prepare: { command, inputs: ['**/package.json', ...inputs] },
  };
}

function python({ has, read }: Project): Commands | null {
  const requirements = REQUIREMENTS.filter(has);
  const manifests = ['pyproject.toml', 'setup.py', 'setup.cfg'].filter(has);
  if (requirements.length + manifests.length === 0) return null;
  const pyproject = read('pyproject.toml');
  const extras = pyproject.split('[project.optional-dependencies]')[1]?.split(/^\[/m)[0] ?? '';
  const extra = /^(tests?|testing|dev) *= *\[/m.exec(extras)?.[1];
  if (has('uv.lock') || /^\[tool\.uv[\].]/m.test(pyproject)) {
    const sync = has('uv.lock') ? 'uv sync --locked' : 'uv sync';
    return {
      test: 'uv run --no-sync --with pytest python -m pytest',
      prepare: { command: extra ? `${sync} --extra ${extra}` : sync, inputs: ['**/pyproject.toml', 'uv.lock'] },
    };
  }
  const installable = has('setup.py') || /^\[(?:project|build-system)\]/m.test(pyproject);
  const targets = [
    ...requirements.map((file) => `-r ${file}`),
    ...(installable ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
    'pytest',
  ];
  // `.venv` gets a .gitignore of its own, so that it is never captured as the coder's work.
  const command = `python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install -q ${targets.join(' ')}`;
  return { test: '.venv/bin/python -m pytest', prepare: { command, inputs: [...requirements, ...manifests] } };
}

function cargo({ has }: Project): Commands | null {
  if (!has('Cargo.toml')) return null;
  return {
    test: 'cargo test --workspace',
    prepare: { command: 'cargo fetch', inputs: ['**/Cargo.toml', 'Cargo.lock'] },
  };
}

function go({ has }: Project): Commands | null {
  if (!has('go.mod')) return null;
  return { test: 'go test ./...', prepare: { command: 'go mod download', inputs: ['go.mod', 'go.sum'] } };
}

/** Guesses a protocol's first values from the files in `root` and the programs on PATH. It runs none of them. */
export function detectProject(root: string, env: NodeJS.ProcessEnv): Detected {
  const project: Project = {
    has: (file) => existsSync(join(root, file)),
    read: (file) => (project.has(file) ? readTextFile(join(root, file), 10) : ''),
  };
  const found = [node, python, cargo, go].map((detect) => detect(project)).filter((commands) => commands !== null);
  const { test, prepare } = found.find((commands) => commands.test) ?? found[0] ?? { test: null, prepare: null };
  // Given no path, `which` would fall back to this process's own.
  const agent = env.PATH ? MODEL_CLIS.find((name) => which.sync(name, { path: env.PATH, nothrow: true })) : null;
  return { agent: agent ?? null, test, prepare, copy: ['.env', '.env.local', '.env.test'].filter(project.has) };
}
