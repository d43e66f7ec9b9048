import type { Sandbox } from './sandbox.js';

const say = (event: object) => `echo '${JSON.stringify(event)}'`;
const result = (text: string, more = {}) => say({ type: 'result', is_error: false, result: text, ...more });

/** Shell lines that print what Claude Code prints. */
export const CLAUDE = {
  done: result('Done.'),
  loggedOut: result('Not logged in · Please run /login', { is_error: true }),
  limitFor: (seconds: number) =>
    `echo '{"type":"result","is_error":false,"result":"Claude AI usage limit reached|'$(($(date +%s) + ${seconds}))'"}'`,
  retrying: (status: number | null) => say({ type: 'system', subtype: 'api_retry', error_status: status }),
  toolFailed: (content: string) => say({ type: 'user', message: { content: [{ is_error: true, content }] } }),
};

/** Makes the sandbox's coder script the `claude` of its PATH, and the protocol's coder. */
export function coderAsClaude(box: Sandbox, protocol: Record<string, unknown>): void {
  box.script('claude', 'exec coder');
  box.setProtocol({ ...protocol, coder: { agent: 'claude' } });
}
