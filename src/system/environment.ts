import { delimiter, isAbsolute, resolve } from 'node:path';
import * as z from 'zod/mini';
import { text, texts } from '../../machines/schemas.js';
import { isInside, realPath } from './real-path.js';
import { looksSecret } from './secrets.js';

/** A job's environment as it is stored: of its secrets, only the names. */
export const frozenEnvSchema = z.object({ values: z.record(text, text), secrets: texts });
export type FrozenEnv = z.infer<typeof frozenEnvSchema>;

export interface FreezeOptions {
  /** The user's checkouts, whose code a job must not pick up. */
  checkouts: string[];
  /** Whether a variable that looks like a secret may reach the job. */
  passes: (name: string) => boolean;
  drop: RegExp;
}

/** Makes tools fail or go on, rather than wait for a person. */
export const NON_INTERACTIVE: Record<string, string> = {
  CI: 'true',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
  GH_PROMPT_DISABLED: '1',
  PIP_NO_INPUT: '1',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  DEBIAN_FRONTEND: 'noninteractive',
};

const MISDIRECTING = [
  // What `git rev-parse --local-env-vars` lists, and what git sets for hooks.
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)$/,
  /^GIT_(CONFIG|CONFIG_PARAMETERS|GRAFT_FILE|SHALLOW_FILE|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|NAMESPACE|ATTR_SOURCE)$/,
  /^GIT_(PREFIX|INTERNAL_\w+|QUARANTINE_PATH|PUSH_\w+|REFLOG_ACTION|(AUTHOR|COMMITTER)_DATE|\w+_PATHSPECS|DIFF_OPTS)$/,
  /^(PWD|OLDPWD|SHLVL|_|INIT_CWD|PROJECT_CWD|PNPM_SCRIPT_SRC_DIR|BERRY_BIN_FOLDER|MAKEFLAGS|MAKELEVEL|MFLAGS)$/,
  // What `npm run` and `npx` set. Settings such as the registry and the cache stay.
  /^npm_(?!config_)|^npm_config_(local_prefix|global_prefix|user_agent|argv|call|package|workspaces?|loglevel)$/,
  /^(VIRTUAL_ENV(_PROMPT)?|_OLD_VIRTUAL_\w+|POETRY_ACTIVE|PIPENV_ACTIVE)$/,
  /^SIGNALBOX_(TASK_ID|TASK_NAME|ATTEMPT|RECEIPT|PORT|CAPABILITY|CHILD)$/,
  /^(NODE_TEST_CONTEXT|NODE_CHANNEL_\w+|JEST_WORKER_ID|VITEST(_POOL_ID|_WORKER_ID)?|PYTEST_CURRENT_TEST)$/,
];

/** Variables that say where code is found or built. */
const CODE_PATHS =
  /^(PATH|(PYTHON|MYPY|GO|CLASS|NODE_|GEM_|(DY)?LD_LIBRARY_)PATH|PYTHONHOME|RUBYLIB|PERL5LIB|GOWORK|GEM_HOME|BUNDLE_GEMFILE|CARGO_TARGET_DIR|UV_PROJECT(_ENVIRONMENT)?)$/;
const GIT_SETTING = /^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)$/;

/** The environment of a submitting command, less what would make a job act on the wrong code or leak a secret. */
export function freezeEnvironment(env: Record<string, string | undefined>, options: FreezeOptions): FrozenEnv {
  const offLimits = [...options.checkouts, ...(env.VIRTUAL_ENV ? [env.VIRTUAL_ENV] : [])];
  const folders = offLimits.flatMap((folder) => [resolve(folder), realPath(folder)]);
  // A relative entry is allowed, since it resolves inside the job's own worktree.
  const isAllowed = (entry: string): boolean =>
    !isAbsolute(entry) ||
    ![resolve(entry), realPath(entry)].some((path) => folders.some((folder) => isInside(folder, path)));

  const values = new Map<string, string>();
  const secrets: string[] = [];
  const withheld: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || [...MISDIRECTING, options.drop].some((pattern) => name.search(pattern) >= 0)) continue;
    if (CODE_PATHS.test(name)) {
      const entries = value.split(delimiter).filter(isAllowed);
      if (entries.length > 0) values.set(name, entries.join(delimiter));
    } else if (looksSecret(name, value)) (options.passes(name) ? secrets : withheld).push(name);
    else values.set(name, value);
  }
  // Git refuses to run if GIT_CONFIG_COUNT counts a setting that was withheld as a secret.
  if (withheld.some((name) => GIT_SETTING.test(name))) values.delete('GIT_CONFIG_COUNT');
  return { values: Object.fromEntries(values), secrets: secrets.sort() };
}
