import { CLIError } from '@oclif/core/errors';
import type { Context } from '../../operations/context.js';
import { refusalView } from '../../operations/next.js';
import { allRedacted } from '../../operations/redacted.js';
import { commandLineUser } from '../../submission/sender.js';
import { asRefusal, type Refusal } from '../../system/errors.js';
import { lines, nextText } from '../print/words.js';
import { usageError } from './command.js';
import { writeJson, writeText } from './output.js';

const USAGE_EXIT = 64;

function refusalOf(error: unknown): Refusal {
  if (!(error instanceof CLIError)) return asRefusal(error);
  const message = error.message
    .replace(/\s*See more help with --help/g, '')
    .replace(/^Missing 1 required arg:\n(\S+) +/, (_, name: string) => `${name.toUpperCase()} is missing: `)
    .replace(/^Unexpected arguments?: .*/, '$&. Text with spaces goes in quotes.');
  return usageError(message.trim());
}

export function reportFailure(
  thrown: unknown,
  {
    name,
    json,
    context,
    exit,
  }: { name: string | null; json: boolean; context: Context | null; exit?: (code: string) => number },
): void {
  const view = refusalView(context, refusalOf(thrown));
  const error = allRedacted({ sender: commandLineUser(process.env) }, view.error);
  if (error.code === 'usage') error.hint ||= `See \`signalbox ${name ? `${name} ` : ''}--help\`.`;
  process.exitCode = error.code === 'usage' ? USAGE_EXIT : (exit?.(error.code) ?? 1);
  if (json) writeJson(name ?? 'error', false, { ...view, error });
  else writeText(lines(`✗ ${error.message}`, error.hint, nextText(view.next)), process.stderr);
}
