import type { Agent, AgentEnding, AgentReader, Exit } from './agent.js';
import { append, describeExit, isNotRunnable } from './reader.js';

function endingOf(exit: Exit, lastError: string): AgentEnding {
  if (exit.code === 0) return { kind: 'finished' };
  return { kind: isNotRunnable(exit) ? 'unavailable' : 'crashed', detail: describeExit(exit, lastError) };
}

/** Any program that reads a prompt on stdin and works in the current folder. */
export const command: Agent = {
  program: null,
  ownsVariable: () => false,
  loginHint: 'Check the credentials of the agent command, and list the variables it needs under `env`.',
  launch: ({ settings }) => ({ argv: ['sh', '-c', settings.command ?? 'exit 127'], env: {}, files: {} }),
  reader(): AgentReader {
    let text = '';
    let lastError = '';
    return {
      progress: 'working',
      read(stream, line) {
        if (stream === 'stdout') text = append(text, `${line}\n`);
        else if (line.trim()) lastError = line;
        return [line];
      },
      finish: (exit) => ({ ending: endingOf(exit, lastError), text: text.trim(), usage: null }),
    };
  },
};
