import { stripVTControlCharacters } from 'node:util';
import type { ZodType } from 'zod';
import type { Usage } from '../../machines/schemas.js';
import type { AgentEnding, AgentReader, AgentRequest, AgentResult, Exit } from './agent.js';
import { classify, isLoginFailure, type AgentFailure } from './failure.js';
import { oneLine, prose } from './steps.js';

const MAX_TEXT = 1_000_000;
const MAX_DIAGNOSTICS = 5;

/** Appends, and keeps only the end of a long text. It cuts rarely, so that many small additions take linear time. */
export function append(text: string, more: string): string {
  const joined = text + more;
  return joined.length > 2 * MAX_TEXT ? joined.slice(-MAX_TEXT) : joined;
}

export function isNotRunnable(exit: Exit): boolean {
  return exit.code === 126 || exit.code === 127;
}

export function describeExit(exit: Exit, said: string): string {
  const how = exit.code === null ? 'was stopped' : `exited with code ${exit.code}`;
  return `The agent ${how}${exit.code === 0 ? ' before it finished' : ''}${said && `: ${oneLine(said, 600)}`}`;
}

/** What the events of one run have said so far. */
export interface StreamState {
  /** What the last final event said; null until one comes. */
  outcome: 'success' | AgentFailure | null;
  /** A rejected login that the CLI is still retrying. */
  rejection: AgentFailure | null;
  text: string;
  usage: Partial<Omit<Usage, 'role' | 'duration_ms' | 'outcome' | 'cost_source'>>;
}

/** One CLI's stream of JSON Lines. */
export interface Dialect<Event> {
  provider: string | null;
  /** The events that matter; others are passed over. */
  events: ZodType<Event>;
  /** Records an event in the run and returns the steps to show. */
  apply(event: Event, run: StreamState): string[];
  /** Takes a line outside the event stream and says whether to show it. */
  notice?(line: string): boolean;
  /** Adds what notices and the exit code, once there is one, say about a failure. */
  explain?(failure: AgentFailure, code: number | null): AgentFailure;
  /** Set when a successful event may be followed by more work, so that only the exit ends the run. */
  endsByExit?: boolean;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export class EventReader<Event> implements AgentReader {
  private readonly run: StreamState = { outcome: null, rejection: null, text: '', usage: {} };
  /** The last lines outside the event stream: all there is when a CLI fails to start. */
  private diagnostics: string[] = [];

  constructor(
    private readonly request: AgentRequest,
    private readonly dialect: Dialect<Event>,
  ) {}

  get progress(): AgentReader['progress'] {
    const { outcome, rejection } = this.run;
    if (outcome === null) return rejection ? 'hopeless' : 'working';
    if (outcome === 'success') return this.dialect.endsByExit ? 'working' : 'ended';
    return isLoginFailure(this.explained(outcome, null)) ? 'hopeless' : 'ended';
  }

  read(stream: 'stdout' | 'stderr', line: string): string[] {
    if (stream === 'stdout' && line.startsWith('{')) {
      const event = this.dialect.events.safeParse(parseJson(line));
      if (!event.success) return [];
      // Lines printed before this event cannot be why the run ended, so they would only mislead in an error.
      this.diagnostics = [];
      return this.dialect.apply(event.data, this.run).flatMap(prose);
    }
    const plain = stripVTControlCharacters(line.slice(0, 2000));
    if (!plain.trim() || /^\s+at /.test(plain) || this.dialect.notice?.(plain) === false) return [];
    this.diagnostics = [...this.diagnostics, plain].slice(-MAX_DIAGNOSTICS);
    return prose(plain);
  }

  finish(exit: Exit): AgentResult {
    const ending = this.ending(exit);
    const usage: Usage = {
      role: this.request.role,
      provider: this.dialect.provider,
      model: this.request.model,
      served_model: null,
      input_tokens: null,
      output_tokens: null,
      cache_read_tokens: null,
      cache_write_tokens: null,
      duration_ms: exit.durationMs,
      outcome: ending.kind,
      cost: null,
      cost_source: typeof this.run.usage.cost === 'number' ? 'reported' : null,
      ...this.run.usage,
    };
    return { ending, text: this.run.text.trim(), usage };
  }

  private ending(exit: Exit): AgentEnding {
    const { outcome, rejection } = this.run;
    // Success counts whatever the exit code, since we kill a CLI that lingers after its final event.
    if (outcome === 'success' && (!this.dialect.endsByExit || !exit.code)) return { kind: 'finished' };
    const reported = (outcome === 'success' ? null : outcome) ?? rejection;
    const failure = reported ?? { message: describeExit(exit, this.diagnostics.join(' ')) };
    if (!reported && isNotRunnable(exit)) return { kind: 'unavailable', detail: failure.message };
    // A killed run is a crash. A "rate limit" warning that it printed earlier must not be taken for the cause.
    if (!reported && (exit.code === null || exit.code === 137 || exit.code === 143)) {
      return { kind: 'crashed', detail: failure.message };
    }
    return classify(this.explained(failure, exit.code), exit.now, this.request.env.TZ);
  }

  private explained(failure: AgentFailure, code: number | null): AgentFailure {
    return this.dialect.explain?.(failure, code) ?? failure;
  }
}
