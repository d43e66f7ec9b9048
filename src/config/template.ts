import { stringify } from 'yaml';
import type { Detected } from './detect.js';

const inline = (value: string | string[]): string =>
  stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, blockQuote: false, lineWidth: 0 }).trim();

/** The protocol that `init` writes. What was not detected appears as a commented example. */
export function protocolTemplate({ agent, test, prepare, copy }: Detected): string {
  return `# The rules for Signalbox in this repository. Only coder is required.
coder:
${agent ? '' : '  # No agent was found on PATH: install this one, or name another.\n'}\
  agent: ${agent ?? 'claude'} # claude | codex | gemini | opencode | command | external

# Installs what a fresh worktree needs. It runs again only when its inputs, or other files that it read, change.
${prepare ? `prepare:\n  command: ${inline(prepare.command)}\n  inputs: ${inline(prepare.inputs)}` : '# prepare: make deps'}

# Ignored files that worktrees need. They are never committed.
${copy.length > 0 ? `copy: ${inline(copy)}` : '# copy: [.env]'}

# Runs for every tree, before any hint, validator or test.
# build: make

# Every change must pass this. Work that nothing checked never reaches the base branch.
${test ? `test: ${inline(test)}` : '# test: make test'}

# branch keeps passed work for \`signalbox land\`; merge lands it. Also: push, pull_request.
delivery: branch

# protected: ["migrations/**"]
# limits: {concurrency: 4, attempts: 3, agent_timeout: 30m}
`;
}
