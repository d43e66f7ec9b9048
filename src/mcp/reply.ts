import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Move } from '../../machines/moves.js';
import type { Context } from '../operations/context.js';
import { refusalView } from '../operations/next.js';
import { allRedacted } from '../operations/redacted.js';
import type { RefusalView } from '../operations/views/parts.js';
import { asRefusal } from '../system/errors.js';
import { plain } from '../system/text.js';
import { fit, type ReplyData } from './fit.js';
import type { Tool } from './tool.js';
import { facts, lines, nextText } from './words.js';

const WHOLE_ON_THE_COMMAND_LINE = 'The signalbox command of the same purpose gives it whole, with --json.';

function result(view: ReplyData, say: (view: ReplyData) => string): CallToolResult {
  const { next = [], cut } = view as { next?: Move[]; cut?: { fields: string[]; rest: string } };
  const text = lines(
    say(view),
    cut && `Cut to fit: ${cut.fields.join(', ')}. ${cut.rest}`,
    typeof view.next_cursor === 'string' && `There is more: pass cursor ${JSON.stringify(view.next_cursor)}.`,
    nextText(next),
  );
  return { content: [{ type: 'text', text: plain(text) }], structuredContent: view };
}

export function answer({ name, say, rest, whole, pages }: Tool, args: object, view: object): CallToolResult {
  const words = ({ next, cut, ...part }: ReplyData): string =>
    say ? say({ ...part, next } as never, args as never) : facts(part);
  return fit(view as ReplyData, {
    render: (part) => {
      const reply = result(part, words);
      return { ...reply, structuredContent: { schema: `signalbox.${name}.v1`, ok: true, ...part } };
    },
    rest: rest?.(view as never) ?? WHOLE_ON_THE_COMMAND_LINE,
    whole,
    pages: pages && { key: pages.key, cursor: (kept) => pages.cursor(kept, view as never, args as never) },
  });
}

/** Hints name shell commands. These replace them with the tools that an MCP client has. */
const TOOL_OF_COMMAND: [RegExp, string][] = [
  [/`signalbox job list`/, 'list_jobs'],
  [/`signalbox task list` shows the tasks/, 'list_jobs shows each job with its task_id'],
  [/`signalbox job wait \w+`/, 'watch_job'],
  [/`signalbox queue`/, 'queue_list'],
  [/`signalbox queue (create|add|move|remove|validate|run)\b[^`]*`/, 'queue_$1'],
];

export function refusal(name: string, context: Context, thrown: unknown): CallToolResult {
  const { error, next } = refusalView(context, asRefusal(thrown));
  const hint = TOOL_OF_COMMAND.reduce((text, pair) => text.replace(...pair), error.hint);
  const words = (view: ReplyData): string => {
    const { code, message, hint } = (view as RefusalView).error;
    return lines(`Refused (${code}): ${message}`, hint);
  };
  const view = { schema: `signalbox.${name}.v1`, ok: false, error: allRedacted(context, { ...error, hint }), next };
  return fit(view, { render: (part) => ({ ...result(part, words), isError: true }), rest: WHOLE_ON_THE_COMMAND_LINE });
}
