import * as z from 'zod';
import type { Context } from '../operations/context.js';

/** What the command line decided for every connection. */
export interface Settings {
  context: Context;
  /** The protocol's mode, for all work that is started. */
  mode: string | undefined;
  /** Null when no watch pages are served. */
  watchUrl: (jobId: string) => string | null;
  /** Aborts when the server is leaving. */
  closing: AbortSignal;
}

/** One call of a tool. Its context carries the connection's session and the call's idempotency key. */
export interface Call extends Omit<Settings, 'closing'> {
  operations: typeof import('./lazy-operations.js');
  /** Aborts when nobody waits for the answer any more. It ends waits, never jobs. */
  signal: AbortSignal;
  /** Sends a progress notification, if the client asked for them. */
  progress: (message: string) => void;
  /** For each job, what this connection has been told is waiting for someone. */
  told: Map<string, string[]>;
}

/** A list in a view that is sent in pages when it is too long for one reply. */
export interface Pages<Args = never, View = never> {
  key: string;
  /** The `next_cursor` of a reply that holds the first `kept` items. */
  cursor: (kept: number, view: View, args: Args) => string;
}

export interface Tool<Args = never, View = never> {
  name: string;
  description: string;
  /** `reads` changes nothing; `repeats` is harmless to send twice; `stops` ends or replaces something. */
  effect: 'reads' | 'repeats' | 'starts' | 'stops';
  input: z.ZodObject;
  output: z.ZodObject;
  run: (args: Args, call: Call) => object | Promise<object>;
  /** The view in a few words, for clients that show a model only text. `next` is added to it. Default: the view. */
  say?: (view: View, args: Args) => string;
  /** How to get what had to be cut from a long reply. */
  rest?: (view: View) => string;
  pages?: Pages<Args, View>;
  /** The field that holds a `portion` of a long text. */
  whole?: string;
  /** The MCP Apps resource that shows its result. */
  panel?: string;
}

type ArgsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

/** An entry of the table of tools. An argument that `input` does not name is refused, never ignored. */
export function tool<Shape extends z.ZodRawShape, Output extends z.ZodObject>(
  entry: Omit<Tool<ArgsOf<Shape>, z.output<Output>>, 'input' | 'output' | 'run'> & {
    input: Shape;
    output: Output;
    run: (args: ArgsOf<Shape>, call: Call) => z.output<Output> | Promise<z.output<Output>>;
  },
): Tool {
  return { ...entry, input: z.strictObject(entry.input) };
}
