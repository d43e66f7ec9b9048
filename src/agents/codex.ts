import { join } from 'node:path';
import { z } from 'zod';
import type { Agent, AgentRequest } from './agent.js';
import { isLoginFailure } from './failure.js';
import { amount, optional, sum, text, without } from './fields.js';
import { EventReader, type Dialect, type StreamState } from './reader.js';
import { problemStep, toolStep } from './steps.js';

const item = z.object({
  type: text,
  text,
  message: text,
  command: text,
  tool: text,
  query: text,
  exit_code: amount,
  changes: z.array(z.object({ path: text, kind: text })).catch([]),
});
const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('item.started'), item }),
  z.object({ type: z.literal('item.completed'), item }),
  z.object({ type: z.literal('error'), message: text }),
  z.object({ type: z.literal('turn.failed'), error: optional({ message: text }) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: optional({
      input_tokens: amount,
      output_tokens: amount,
      cached_input_tokens: amount,
      cache_write_input_tokens: amount,
    }),
  }),
]);

function completed(done: z.infer<typeof item>, run: StreamState, cwd: string): string[] {
  switch (done.type) {
    case 'agent_message':
      run.text = done.text;
      return [done.text];
    case 'command_execution':
      return done.exit_code ? [problemStep(`Exit code ${done.exit_code}`)] : [];
    case 'file_change':
      return done.changes.map((change) => toolStep(change.kind, change, cwd));
    case 'mcp_tool_call':
    case 'web_search':
      return [toolStep(done.tool || 'search', { query: done.query }, cwd)];
    case 'error':
      return [problemStep(done.message)];
    default:
      return [];
  }
}

function dialect({ cwd }: AgentRequest): Dialect<z.infer<typeof events>> {
  return {
    provider: 'openai',
    events,
    apply(event, run) {
      switch (event.type) {
        case 'item.started':
          return event.item.type === 'command_execution' ? [toolStep('run', event.item, cwd)] : [];
        case 'item.completed':
          return completed(event.item, run, cwd);
        case 'error':
          // Codex also reports errors in runs that go on to succeed, so only a rejected login stops the run.
          if (isLoginFailure(event)) run.rejection = { message: event.message };
          return [problemStep(event.message)];
        case 'turn.failed':
          run.outcome = event.error ?? { message: '' };
          return [];
        case 'turn.completed': {
          run.outcome = 'success';
          if (!event.usage) return [];
          const { input_tokens, output_tokens, cached_input_tokens, cache_write_input_tokens } = event.usage;
          run.usage = {
            input_tokens: without(input_tokens, sum(cached_input_tokens, cache_write_input_tokens)),
            output_tokens,
            cache_read_tokens: cached_input_tokens,
            cache_write_tokens: cache_write_input_tokens,
          };
          return [];
        }
      }
    },
  };
}

function permissions({ role, cwd, scratch }: AgentRequest): string[] {
  if (role === 'coder') {
    // Without the network, a coder could neither install a package nor run tests that listen on a port.
    return ['--sandbox', 'workspace-write', '--add-dir', scratch, '-c', 'sandbox_workspace_write.network_access=true'];
  }
  return [
    ...['--sandbox', 'read-only', '--ephemeral', '--ignore-rules', '-c', 'project_doc_max_bytes=0'],
    // A worktree inherits the trust given to its repository, so the judge would load a `.codex/` that the coder wrote.
    ...['-c', `projects={${JSON.stringify(cwd)}={trust_level="untrusted"}}`],
  ];
}

export const codex: Agent = {
  program: 'codex',
  ownsVariable: (name) => /^(CODEX_|OPENAI_|AZURE_OPENAI_)/.test(name),
  loginHint: 'Run `codex login`, or set CODEX_API_KEY. Codex ignores OPENAI_API_KEY.',
  launch(request) {
    const { executable, model, scratch, schema } = request;
    const schemaFile = join(scratch, 'answer-schema.json');
    return {
      argv: [
        ...[executable, 'exec', '--json', '--skip-git-repo-check', '-c', 'approval_policy="never"'],
        // Without this, Codex waits for ever for a provider that is down.
        ...['-c', 'features.unbounded_connection_retries=false'],
        ...permissions(request),
        ...(model ? [`--model=${model}`] : []),
        ...(schema ? ['--output-schema', schemaFile] : []),
        '-',
      ],
      env: {},
      files: schema ? { [schemaFile]: JSON.stringify(schema) } : {},
    };
  },
  reader: (request) => new EventReader(request, dialect(request)),
};
