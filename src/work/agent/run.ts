import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Usage } from '../../../machines/schemas.js';
import type { AgentRequest, AgentResult } from '../../agents/agent.js';
import { agentFor } from '../../agents/index.js';
import type { AgentSettings } from '../../config/protocol.js';
import { runChild, type Command, type Stream } from '../../system/children/child.js';
import { FaultError } from '../../system/errors.js';
import { readText } from '../../system/files.js';
import { appendLog } from '../../system/log-file.js';
import { clip, plain } from '../../system/text.js';
import type { CommandPlace } from '../access.js';
import { untrustedCommand } from '../commands.js';
import type { Resources } from '../resources.js';

export interface AgentRun {
  name: string;
  role: Usage['role'];
  settings: AgentSettings;
  model: string | null;
  place: CommandPlace;
  prompt: string;
  schema?: object;
  env?: Record<string, string>;
  timeoutMs: number;
  /** Where its redacted stdout and stderr are kept, and whether its steps go to the job's log. */
  logFolder?: string;
  onSilence?: (ms: number) => void;
}

/** How long a CLI may take to leave after its final event. */
const LINGER_MS = 1500;
const MOST_LOGGED_CHARS = 2000;
/** The most lines that one burst of output adds to the job's log. The attempt's own log has the rest. */
const MOST_LOGGED_LINES = 5000;

export function missingAgent(settings: AgentSettings, executable: string | null): FaultError | null {
  const program = settings.agent === 'external' ? null : agentFor(settings.agent).program;
  if (!program || executable) return null;
  return new FaultError(
    'agent_unavailable',
    `\`${program}\` is not on PATH. Install it, or name another agent in .signalbox/protocol.yml, then retry.`,
  );
}

/** Runs an agent CLI, or re-attaches to it, and records what it cost. */
export async function runAgent(resources: Resources, run: AgentRun): Promise<AgentResult & { stopped: string | null }> {
  const { settings, place, role, logFolder } = run;
  if (settings.agent === 'external') throw new FaultError('agent_unavailable', 'An external agent cannot be launched.');
  const agent = agentFor(settings.agent);
  const executable = resources.setup.executables[role === 'coder' ? 'coder' : 'judge'];
  const missing = missingAgent(settings, executable);
  if (missing) throw missing;

  const request: AgentRequest = {
    role,
    settings,
    executable: executable ?? '',
    model: run.model,
    cwd: place.path,
    scratch: place.scratch,
    env: resources.git.env,
    schema: run.schema,
  };
  const command = (): Command => {
    const env = { ...resources.env(agent), ...run.env };
    const launch = agent.launch({ ...request, env });
    mkdirSync(place.scratch, { recursive: true });
    for (const [path, content] of Object.entries(launch.files)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
    return {
      ...untrustedCommand(resources, place, launch.argv, { ...env, ...launch.env }),
      input: launch.escape?.(run.prompt) ?? run.prompt,
    };
  };

  const dir = join(resources.dir, run.name);
  const reader = agent.reader(request);
  const redactors = { stdout: resources.redactor(), stderr: resources.redactor() };
  const logRedactors = { stdout: resources.redactor(), stderr: resources.redactor() };
  // On re-attaching, the output is read again from its start; the job's log already has some of it.
  const loggedBefore = Number(readText(join(dir, 'shown')) ?? 0);
  let logged = 0;
  let endedAt: number | null = null;
  for (const stream of logFolder ? ['stdout', 'stderr'] : [])
    rmSync(join(logFolder ?? '', `${stream}.log`), { force: true });

  const onOutput = (stream: Stream, lines: string): void => {
    const steps = lines.split('\n').flatMap((line) => reader.read(stream, line));
    if (!logFolder) return;
    appendLog(join(logFolder, `${stream}.log`), [redactors[stream](lines)]);
    const unseen = steps.slice(Math.max(0, loggedBefore - logged));
    logged += steps.length;
    if (unseen.length === 0) return;
    const fresh = logRedactors[stream](plain(unseen.join('\n'))).split('\n');
    const note = fresh.length > MOST_LOGGED_LINES ? [`[${fresh.length - MOST_LOGGED_LINES} lines left out]`] : [];
    resources.log([...note, ...fresh.slice(-MOST_LOGGED_LINES).map((line) => clip(line, MOST_LOGGED_CHARS))]);
    writeFileSync(join(dir, 'shown'), String(logged));
  };
  const stopReason = (silentMs: number): string | null => {
    run.onSilence?.(silentMs);
    if (reader.progress === 'working') return (endedAt = null);
    endedAt ??= Date.now();
    return reader.progress === 'hopeless' || Date.now() - endedAt >= LINGER_MS ? 'over' : null;
  };

  const { silence_timeout: silenceMs } = resources.setup.protocol.limits;
  const exit = await runChild({
    dir,
    command,
    timeoutMs: run.timeoutMs,
    silenceMs,
    twoStreams: true,
    wake: resources.wake,
    signal: resources.signal,
    onOutput,
    stopReason,
  });
  const result = reader.finish({ code: exit.code, durationMs: exit.durationMs, now: Date.now() });
  const stopped =
    exit.stopped === 'over' || (reader.progress === 'ended' && exit.stopped !== 'cancelled') ? null : exit.stopped;
  if (result.usage) {
    const { withEstimate } = await import('../../agents/pricing.js');
    resources.spend(withEstimate({ ...result.usage, outcome: stopped ?? result.usage.outcome }));
  }
  resources.signal.throwIfAborted();
  const redact = resources.redactor();
  const ending =
    'detail' in result.ending ? { ...result.ending, detail: redact(plain(result.ending.detail)) } : result.ending;
  return { ...result, ending, stopped };
}

/** The fault that an ending stands for, if it is one. */
export function faultOfEnding(settings: AgentSettings, { ending }: AgentResult): FaultError | null {
  if (ending.kind === 'unavailable')
    return new FaultError(
      'agent_unavailable',
      `${settings.agent} could not be run: ${ending.detail}\nRepair it, then retry.`,
    );
  if (ending.kind !== 'login_failed' || settings.agent === 'external') return null;
  return new FaultError(
    'login_failed',
    `${settings.agent} is not logged in: ${ending.detail}\n${agentFor(settings.agent).loginHint}`,
  );
}
