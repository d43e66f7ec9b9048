import { join } from 'node:path';
import { z } from 'zod';
import type { Agent, AgentRequest, Launch } from './agent.js';
import { amount, optional, text, toolInput, without } from './fields.js';
import { append, EventReader, type Dialect, type StreamState } from './reader.js';
import { problemStep, toolStep } from './steps.js';

const error = optional({ message: text });
const stats = optional({
  total_tokens: amount,
  input_tokens: amount,
  output_tokens: amount,
  cached: amount,
  models: z.record(z.string(), z.object({ total_tokens: amount })).catch({}),
});
const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), model: text }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: text }),
  z.object({ type: z.literal('tool_use'), tool_name: text, parameters: toolInput }),
  z.object({ type: z.literal('tool_result'), error }),
  z.object({ type: z.literal('error'), message: text }),
  z.object({ type: z.literal('result'), status: z.string(), error, stats }),
]);

/** Gemini CLI exits with the HTTP status modulo 256, and with 41 when it has no login. */
const STATUS_BY_EXIT = new Map([
  [41, 401],
  ...[401, 403, 404, 429, 500, 502, 503, 504].map((status) => [status % 256, status] as const),
]);

const NOISE = /^(Warning: 256-color|YOLO mode is enabled|\[STARTUP\]|Error executing tool )/;

function usageOf(counts: z.infer<typeof stats>): StreamState['usage'] {
  if (!counts?.total_tokens) return {};
  const [busiest] = Object.entries(counts.models).sort(([, a], [, b]) => (b.total_tokens ?? 0) - (a.total_tokens ?? 0));
  return {
    served_model: busiest?.[0] ?? null,
    input_tokens: without(counts.input_tokens, counts.cached),
    // Thinking is billed as output, but counted only in the total.
    output_tokens:
      counts.input_tokens === null ? counts.output_tokens : without(counts.total_tokens, counts.input_tokens),
    cache_read_tokens: counts.cached,
  };
}

function dialect({ cwd }: AgentRequest): Dialect<z.infer<typeof events>> {
  // A message comes in fragments, and is shown once another kind of event follows it.
  let message = '';
  let lastError = '';
  // Its final event omits the HTTP status, which is in the report of the error on stderr.
  let reporting = false;
  let status: number | undefined;
  return {
    provider: 'google',
    events,
    notice(line) {
      reporting ||= line.startsWith('Error when talking to Gemini API');
      const stated = reporting ? /^ +status: (\d{3})\b/.exec(line) : null;
      if (stated) status = Number(stated[1]);
      return !reporting && !NOISE.test(line);
    },
    explain: (failure, code) => ({ ...failure, status: STATUS_BY_EXIT.get(code ?? 0) ?? status }),
    apply(event, run) {
      if (event.type === 'message') {
        run.text = message = append(message, event.content);
        return [];
      }
      const said = message;
      message = '';
      switch (event.type) {
        case 'init':
          if (event.model) run.usage.model = event.model;
          return [said];
        case 'tool_use':
          return [said, toolStep(event.tool_name, event.parameters, cwd)];
        case 'tool_result':
          return [said, event.error ? problemStep(event.error.message) : ''];
        case 'error':
          lastError = event.message;
          return [said, problemStep(event.message)];
        case 'result':
          run.outcome = event.status === 'success' ? 'success' : (event.error ?? { message: lastError });
          Object.assign(run.usage, usageOf(event.stats));
          return [said, event.error ? problemStep(event.error.message) : ''];
      }
    },
  };
}

// Gemini's plan mode is not enough for a judge: in a headless run, the model can leave that mode and write.
const READ_ONLY_POLICY = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 950
`;

/** Gemini reads `@name` as "attach this file" or "call this subagent", even in a quoted diff that the coder wrote. */
function escapeMentions(prompt: string): string {
  const escaped = prompt.replace(/(?<!\\)@/g, '\\@');
  return escaped === prompt
    ? prompt
    : `A backslash has been put before each at sign below. Read past it.\n\n${escaped}`;
}

function launch({ executable, role, model, cwd, scratch }: AgentRequest): Launch {
  const argv = [executable, '--output-format', 'stream-json', ...(model ? [`--model=${model}`] : [])];
  // Nobody is there to finish a login in a browser. --skip-trust would come too late for the project's settings.
  const env = { NO_BROWSER: 'true', GEMINI_CLI_TRUST_WORKSPACE: 'true' };
  if (role === 'coder') {
    return { argv: [...argv, '--approval-mode', 'yolo', '--include-directories', scratch], env, files: {} };
  }
  // A headless Gemini must trust the folder it starts in, and runs its hooks.
  // The coder may have written hooks into the worktree, so a judge starts in the scratch folder.
  const policy = join(scratch, 'read-only.toml');
  return {
    argv: [
      ...['/bin/sh', '-c', 'cd "$0" && exec "$@"', scratch, ...argv],
      ...['--policy', policy, '--include-directories', cwd],
    ],
    env,
    files: { [policy]: READ_ONLY_POLICY },
    escape: escapeMentions,
  };
}

export const gemini: Agent = {
  program: 'gemini',
  ownsVariable: (name) => /^(GEMINI_|GOOGLE_(API_KEY$|APPLICATION_CREDENTIALS$|CLOUD_|GENAI_|GEMINI_))/.test(name),
  loginHint: 'Run `gemini` and sign in, or set GEMINI_API_KEY.',
  launch,
  reader: (request) => new EventReader(request, dialect(request)),
};
