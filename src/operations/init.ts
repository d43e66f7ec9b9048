import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { byPerson, commandLine } from '../../machines/moves.js';
import { detectProject } from '../config/detect.js';
import { PROTOCOL_PATH } from '../config/paths.js';
import type { AgentName } from '../config/protocol.js';
import { protocolTemplate } from '../config/template.js';
import type { Context } from './context.js';
import type { InitView } from './views/repository.js';

const REGISTER: Partial<Record<AgentName, string>> = {
  claude: 'claude mcp add signalbox -- signalbox serve',
  codex: 'codex mcp add signalbox -- signalbox serve',
  gemini: 'gemini mcp add signalbox signalbox serve',
  opencode: 'opencode mcp add signalbox -- signalbox serve',
};

/** Writes a first protocol from what the project shows. One that exists is left as it is. */
export function init({ repository: { root }, sender }: Context): InitView {
  const path = join(root, PROTOCOL_PATH);
  const detected = detectProject(root, sender.env);
  const created = !lstatSync(path, { throwIfNoEntry: false });
  if (created) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, protocolTemplate(detected), { flag: 'wx' });
  }
  const check = byPerson('doctor', `Review ${PROTOCOL_PATH}, then check the set-up.`, commandLine('doctor'));
  const run = byPerson('run', 'Run a first task.', commandLine('run', '<what to do>'));
  return {
    path,
    created,
    detected: { ...detected, prepare: detected.prepare?.command ?? null },
    register_command: (detected.agent && REGISTER[detected.agent]) ?? null,
    next: created && detected.agent ? [run, check] : [check, run],
  };
}
