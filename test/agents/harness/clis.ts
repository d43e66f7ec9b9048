import type { Reply } from './model.js';

export interface Cli {
  model: string;
  /** Points the CLI at the scripted server with a dummy key, and turns off its other traffic. Files are under HOME. */
  connect(url: string): { env: Record<string, string>; files: Record<string, string> };
  write(path: string, content: string): Reply;
  read(path: string): Reply;
  shell(command: string): Reply;
  /** How a judge hands in its answer. */
  answer(value: object): Reply;
}

const KEY = 'dummy-key';
const ones = (...names: string[]) => Object.fromEntries(names.map((name) => [name, '1']));
const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
const say = (value: object) => ({ say: JSON.stringify(value) });

const claude: Cli = {
  model: 'claude-sonnet-4-5',
  connect: (url) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      ...ones(
        'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
        'DISABLE_AUTOUPDATER',
        'DISABLE_TELEMETRY',
        'DISABLE_ERROR_REPORTING',
      ),
    },
    files: {},
  }),
  write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
  read: (file_path) => ({ tool: 'Read', input: { file_path } }),
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  answer: (input) => ({ tool: 'StructuredOutput', input }),
};

const codex: Cli = {
  model: 'gpt-5',
  connect: (url) => ({
    env: { CODEX_MOCK_KEY: KEY },
    files: {
      '.codex/config.toml': `check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "CODEX_MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1
`,
    },
  }),
  write: (path, content) => codex.shell(`printf %s ${quoted(content)} > ${quoted(path)}`),
  read: (path) => codex.shell(`cat ${quoted(path)}`),
  shell: (cmd) => ({ tool: 'exec_command', input: { cmd, login: false } }),
  answer: say,
};

const gemini: Cli = {
  model: 'gemini-2.5-pro',
  connect: (url) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      }),
    },
  }),
  write: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
  read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  answer: say,
};

const opencode: Cli = {
  model: 'mock/m1',
  connect: (url) => ({
    env: {
      ...ones(
        ...['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'CLAUDE_CODE'].map(
          (name) => `OPENCODE_DISABLE_${name}`,
        ),
      ),
      npm_config_offline: 'true',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        autoupdate: false,
        share: 'disabled',
        enabled_providers: ['mock'],
        // A permissive user must still get a read-only judge.
        permission: { bash: 'allow', edit: 'allow' },
        provider: {
          mock: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { m1: { cost: { input: 3, output: 15 } } },
          },
        },
      }),
    },
    files: {},
  }),
  write: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
  read: (filePath) => ({ tool: 'read', input: { filePath } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run a command' } }),
  answer: say,
};

export const CLIS = { claude, codex, gemini, opencode };
export type CliName = keyof typeof CLIS;
export const CLI_NAMES = Object.keys(CLIS) as CliName[];
