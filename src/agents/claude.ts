import { z } from 'zod';
import type { Agent, AgentRequest } from './agent.js';
import { amount, optional, sum, text, toolInput } from './fields.js';
import { EventReader, type Dialect, type StreamState } from './reader.js';
import { problemStep, toolStep } from './steps.js';

const block = z.object({
  type: text,
  text,
  name: text,
  input: toolInput,
  is_error: z.boolean().catch(false),
  content: text,
});
const tokens = z.object({
  inputTokens: amount,
  outputTokens: amount,
  cacheReadInputTokens: amount,
  cacheCreationInputTokens: amount,
});
const result = z.object({
  type: z.literal('result'),
  subtype: text,
  is_error: z.boolean(),
  result: text,
  errors: z.array(text).catch([]),
  structured_output: z.unknown().optional(),
  api_error_status: amount,
  total_cost_usd: amount,
  modelUsage: z.record(z.string(), tokens).catch({}),
});
const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('system'), subtype: text, model: text, error_status: amount, error: text }),
  z.object({
    type: z.literal('assistant'),
    parent_tool_use_id: text,
    message: z.object({ model: text, content: z.array(block) }),
  }),
  z.object({ type: z.literal('user'), message: z.object({ content: z.array(block) }) }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: optional({ status: text, resetsAt: amount }) }),
  result,
]);

/** Some versions give this notice as a successful result, with exit 0. It is then the whole message. */
const LIMIT_NOTICE =
  /^(Claude AI usage limit reached\|\d+|(You['’]ve hit your [\w ]{0,20}limit|[\w-]+ limit reached) [·∙] resets .*)$/;

function recordResult(event: z.infer<typeof result>, run: StreamState, resetsAt: number | null): void {
  const models = Object.values(event.modelUsage);
  const total = (key: keyof z.infer<typeof tokens>): number | null => sum(...models.map((model) => model[key]));
  run.usage.input_tokens = total('inputTokens');
  run.usage.output_tokens = total('outputTokens');
  run.usage.cache_read_tokens = total('cacheReadInputTokens');
  run.usage.cache_write_tokens = total('cacheCreationInputTokens');
  run.usage.cost = event.total_cost_usd;
  run.text = event.structured_output ? JSON.stringify(event.structured_output) : event.result;
  const message = event.result || event.errors.join('; ') || event.subtype;
  const failed = event.is_error || LIMIT_NOTICE.test(event.result.trim());
  run.outcome = failed ? { message, status: event.api_error_status, resetsAt } : 'success';
}

function dialect({ cwd }: AgentRequest): Dialect<z.infer<typeof events>> {
  let resetsAt: number | null = null;
  return {
    provider: 'anthropic',
    events,
    apply(event, run) {
      switch (event.type) {
        case 'system': {
          if (event.subtype === 'init' && event.model) run.usage.model = event.model;
          if (event.subtype !== 'api_retry') return [];
          const message = `The request failed (${event.error_status ?? 'no connection'}, ${event.error})`;
          // Left alone, Claude Code retries a rejected login for three minutes.
          if (event.error_status === 401) run.rejection = { message, status: 401 };
          return [problemStep(message)];
        }
        case 'assistant': {
          const { model, content } = event.message;
          if (model && model !== '<synthetic>' && !event.parent_tool_use_id) run.usage.served_model = model;
          run.text = content.findLast((part) => part.text)?.text ?? run.text;
          return content.map((part) => (part.type === 'tool_use' ? toolStep(part.name, part.input, cwd) : part.text));
        }
        case 'user':
          return event.message.content.filter((part) => part.is_error).map((part) => problemStep(part.content));
        case 'rate_limit_event': {
          const info = event.rate_limit_info;
          resetsAt = info?.status === 'rejected' && info.resetsAt ? info.resetsAt * 1000 : null;
          return [];
        }
        case 'result':
          recordResult(event, run, resetsAt);
          return [];
      }
    },
  };
}

// `bypassPermissions` is refused for root, so the coder's tools are allowed by name.
const CODER = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,WebFetch,WebSearch'];
const READ_ONLY = [
  ...['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob'],
  ...['--setting-sources', 'user', '--strict-mcp-config', '--disable-slash-commands', '--no-session-persistence'],
];

export const claude: Agent = {
  program: 'claude',
  ownsVariable: (name) => /^(ANTHROPIC_|CLAUDE_CODE_|AWS_BEARER_TOKEN_BEDROCK$)/.test(name),
  loginHint: 'Run `claude auth login`, or set ANTHROPIC_API_KEY. A key that is set outranks a subscription.',
  launch: ({ executable, role, model, scratch, schema }) => ({
    argv: [
      ...[executable, '-p', '--output-format', 'stream-json', '--verbose', '--add-dir', scratch],
      ...(role === 'coder' ? CODER : READ_ONLY),
      ...(model ? [`--model=${model}`] : []),
      ...(schema ? ['--json-schema', JSON.stringify(schema)] : []),
    ],
    // Claude Code shares its memory among a repository's worktrees, so a judge would otherwise read the coder's notes.
    env: { ...(role !== 'coder' && { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' }) },
    files: {},
  }),
  reader: (request) => new EventReader(request, dialect(request)),
};
