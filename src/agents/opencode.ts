import { join } from 'node:path';
import { z } from 'zod';
import { FaultError } from '../system/errors.js';
import type { Agent, AgentRequest, Launch } from './agent.js';
import { amount, optional, sum, text, toolInput } from './fields.js';
import { EventReader, parseJson, type Dialect, type StreamState } from './reader.js';
import { problemStep, toolStep } from './steps.js';

const step = z.object({
  reason: text,
  cost: amount,
  tokens: optional({
    input: amount,
    output: amount,
    reasoning: amount,
    cache: optional({ read: amount, write: amount }),
  }),
});
const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('step_start') }),
  z.object({ type: z.literal('step_finish'), part: step }),
  z.object({ type: z.literal('text'), part: z.object({ text }) }),
  z.object({
    type: z.literal('tool_use'),
    part: z.object({ tool: text, state: optional({ input: toolInput, error: text }) }),
  }),
  z.object({
    type: z.literal('error'),
    error: z.object({ name: text, data: optional({ message: text, statusCode: amount }) }),
  }),
]);

function addStep({ tokens, cost }: z.infer<typeof step>, usage: StreamState['usage']): void {
  usage.input_tokens = sum(usage.input_tokens, tokens?.input);
  usage.output_tokens = sum(usage.output_tokens, tokens?.output, tokens?.reasoning);
  usage.cache_read_tokens = sum(usage.cache_read_tokens, tokens?.cache?.read);
  usage.cache_write_tokens = sum(usage.cache_write_tokens, tokens?.cache?.write);
  // OpenCode reports 0 for a model whose price it does not know, so 0 is taken as unknown.
  usage.cost = sum(usage.cost, cost || null);
}

function dialect({ cwd, model }: AgentRequest): Dialect<z.infer<typeof events>> {
  return {
    provider: model?.match(/^([^/]+)\//)?.[1] ?? null,
    events,
    apply(event, run) {
      switch (event.type) {
        case 'step_start':
          // OpenCode has no final event, so a step that stopped counts as success only until another step starts.
          run.outcome = null;
          return [];
        case 'step_finish':
          addStep(event.part, run.usage);
          if (event.part.reason === 'stop') run.outcome ??= 'success';
          return [];
        case 'text':
          run.text = event.part.text;
          return [event.part.text];
        case 'tool_use': {
          const { tool, state } = event.part;
          return [toolStep(tool, state?.input ?? {}, cwd), state?.error ? problemStep(state.error) : ''];
        }
        case 'error': {
          const { name, data } = event.error;
          const message = data?.message || name;
          // The first error is the cause; those after it are about the run having failed.
          if (run.outcome === null || run.outcome === 'success') {
            run.outcome = { message, status: name === 'ProviderAuthError' ? 401 : data?.statusCode };
          }
          return [problemStep(message)];
        }
      }
    },
    // After its last step OpenCode may silently compact its history and go on, so only its exit ends the run.
    endsByExit: true,
  };
}

const JUDGE = 'signalbox-judge';
const inlineConfig = z.looseObject({
  agent: z.looseObject({}).optional(),
  instructions: z.array(z.string()).optional(),
});

function launch({ executable, role, model, cwd, scratch, env }: AgentRequest): Launch {
  const inherited = inlineConfig.safeParse(parseJson(env.OPENCODE_CONFIG_CONTENT || '{}'));
  if (!inherited.success) {
    throw new FaultError(
      'agent_unavailable',
      'OPENCODE_CONFIG_CONTENT is not a plain JSON object. Correct it or unset it.',
    );
  }
  const config = { ...inherited.data, snapshot: false };
  if (role === 'coder') {
    config.instructions = [...(config.instructions ?? []), join(cwd, 'AGENTS.md')];
  } else {
    // An agent's own rules come after the user's, and the last match wins. The built-in plan agent can still write.
    const outside = { [join(scratch, '*')]: 'allow' };
    const permission = { '*': 'deny', read: 'allow', glob: 'allow', grep: 'allow', external_directory: outside };
    config.agent = { ...config.agent, [JUDGE]: { mode: 'primary', permission } };
  }
  return {
    argv: [
      // Without --dir, OpenCode trusts an inherited PWD. Without --title, it pays for a request to make one up.
      ...[executable, 'run', '--format', 'json', '--dir', cwd, '--title', `Signalbox ${role}`],
      ...(role === 'coder' ? ['--auto'] : ['--agent', JUDGE]),
      ...(model ? [`--model=${model}`] : []),
    ],
    // Off for coders too: OpenCode rewrites the project config that it loads, and that edit would land as their work.
    env: { OPENCODE_DISABLE_PROJECT_CONFIG: '1', OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
    files: {},
  };
}

export const opencode: Agent = {
  program: 'opencode',
  ownsVariable: (name) =>
    /^(OPENCODE_|(ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE_GENERATIVE_AI|GROQ|MISTRAL|DEEPSEEK|XAI)_API_KEY$)/.test(
      name,
    ),
  loginHint: "Run `opencode auth login`, or set your provider's API key and list its name under `env`.",
  launch,
  reader: (request) => new EventReader(request, dialect(request)),
};
