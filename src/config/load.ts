import { join } from 'node:path';
import { docsPage } from '../system/build.js';
import { codeOf, messageOf, Refusal } from '../system/errors.js';
import { conflicts, explain, type Finding } from './findings.js';
import { PROTOCOL_PATH } from './paths.js';
import type { Protocol } from './protocol.js';
import { resolveProtocol } from './resolve.js';
import { protocolSchema, type ProtocolFile } from './schema.js';
import { readTextFile } from './text-file.js';
import { readYaml, type LineProblem } from './yaml-source.js';

export { protocolJsonSchema } from './schema.js';

const MAX_MEGABYTES = 0.25;

function refusal(problems: LineProblem[]): Refusal {
  const lines = problems
    .toSorted((a, b) => a.line - b.line)
    .map(({ line, message }) => `${PROTOCOL_PATH}:${line}: ${message}`);
  return new Refusal(
    'bad_protocol',
    lines.join('\n'),
    `Correct ${PROTOCOL_PATH}; ${docsPage('protocol')} lists its keys.`,
  );
}

function nameOf(path: Finding['path']): string {
  const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return steps.join('').slice(1) || 'the protocol';
}

function parseFile(source: string): ProtocolFile {
  const { data, problems, lineOf } = readYaml(source);
  if (problems.length > 0) throw refusal(problems);
  const parsed = protocolSchema.safeParse(data, { reportInput: true });
  const findings = parsed.success ? conflicts(parsed.data) : parsed.error.issues.flatMap((issue) => explain(issue));
  if (parsed.success && findings.length === 0) return parsed.data;
  throw refusal(findings.map(({ path, message }) => ({ line: lineOf(path), message: `${nameOf(path)} ${message}` })));
}

/** The rules that the text of a protocol gives, under `mode` if one is named. */
export function parseProtocol(source: string, mode?: string | null): Protocol {
  const file = parseFile(source);
  if (mode == null) return resolveProtocol(file);
  const modes = file.modes ?? {};
  if (Object.hasOwn(modes, mode)) return resolveProtocol(file, modes[mode] ?? {});
  const known = Object.keys(modes).join(', ');
  const hint = known ? `Use one of: ${known}.` : `Add it under modes in ${PROTOCOL_PATH}, or leave out --mode.`;
  throw new Refusal('unknown_mode', `${PROTOCOL_PATH} has no mode "${mode}".`, hint);
}

/** Reads the rules of the repository checked out at `root`. */
export function loadProtocol(root: string, mode?: string | null): Protocol {
  let source: string;
  try {
    source = readTextFile(join(root, PROTOCOL_PATH), MAX_MEGABYTES);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') {
      throw new Refusal('no_protocol', `This repository has no ${PROTOCOL_PATH}.`, 'Run `signalbox init`.');
    }
    const hint = `Save it as UTF-8 text of at most ${MAX_MEGABYTES} MB.`;
    throw new Refusal('bad_protocol', `${PROTOCOL_PATH} cannot be read: ${messageOf(error)}.`, hint);
  }
  return parseProtocol(source, mode);
}
