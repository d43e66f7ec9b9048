import type { Hint } from '../../machines/schemas.js';
import { parseTimeout, TIMEOUT_FORMAT } from '../config/duration.js';
import { nearest } from '../config/nearest.js';
import { staysInside } from '../config/paths.js';
import { Refusal } from '../system/errors.js';
import { compilePattern } from './pattern.js';

const FORMS = {
  shell: 'shell: command',
  'file-exists': 'file-exists: path',
  'file-absent': 'file-absent: path',
  grep: 'grep: pattern in file',
  'no-grep': 'no-grep: pattern in file',
  http: 'http: GET url -> 200 contains "text"',
  manual: 'manual',
} satisfies Record<Hint['kind'], string>;

export const HINT_KINDS = Object.keys(FORMS) as Hint['kind'][];
export const STRUCTURAL_KINDS = ['symbol', 'references', 'callers'];

const MAX_LENGTH = 65_536;
const HTTP =
  /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\s+(\S+?)\s*(?:->|→)\s*([1-5]\d\d)(?:\s+contains\s+["“](.*)["”])?$/is;

function bad(source: string, cause: string, remedy: string): Refusal {
  const shown = source.length > 200 ? `${source.slice(0, 200)}…` : source;
  return new Refusal('bad_hint', `The hint [${shown}] ${cause}.`, remedy);
}

function malformed(source: string, kind: Hint['kind']): Refusal {
  return bad(source, `is not a well-formed ${kind} hint`, `Write it as: ${FORMS[kind]}`);
}

function checkedPath(source: string, path: string): string {
  if (staysInside(path)) return path;
  throw bad(source, 'names a path outside the repository', "Write the path from the repository's root.");
}

function shellHint(source: string, payload: string): Hint {
  // Only a value that starts like a number is a deadline: `grep -q timeout:none` is a command.
  const option = /(?:^|\s)timeout: ?(-?\.?\d[\w.]*)$/.exec(payload);
  const command = payload.slice(0, option?.index).trimEnd();
  if (command === '') throw malformed(source, 'shell');
  const timeoutMs = option ? parseTimeout(option[1]!) : null;
  if (option && timeoutMs === null) throw bad(source, 'has a bad timeout', `Give ${TIMEOUT_FORMAT}.`);
  return { source, kind: 'shell', command, timeoutMs };
}

function grepHint(source: string, kind: 'grep' | 'no-grep', payload: string): Hint {
  const split = payload.lastIndexOf(' in ');
  if (split < 0) throw malformed(source, kind);
  const pattern = payload.slice(0, split).trimEnd();
  compilePattern(pattern);
  return { source, kind, pattern, path: checkedPath(source, payload.slice(split + ' in '.length).trim()) };
}

function httpHint(source: string, payload: string): Hint {
  const [, method, url, status, quoted] = HTTP.exec(payload) ?? [];
  if (!method || !url) throw malformed(source, 'http');
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url.replaceAll(/\$SIGNALBOX_PORT|\$\{SIGNALBOX_PORT\}/g, '1'))) {
    throw bad(source, 'has a bad URL', 'Write it in full, such as http://localhost:$SIGNALBOX_PORT/health.');
  }
  const contains = quoted?.replaceAll(/\\(["\\])/g, '$1') ?? null;
  return { source, kind: 'http', method: method.toUpperCase(), url, status: Number(status), contains };
}

/** Splits `kind: payload`. The kind comes in lower case. */
export function splitHint(text: string): { kind: string; payload: string } {
  const colon = text.includes(':') ? text.indexOf(':') : text.length;
  return { kind: text.slice(0, colon).trim().toLowerCase(), payload: text.slice(colon + 1).trim() };
}

/** Reads one hint, given without its brackets. */
export function parseHint(source: string): Hint {
  if (source.length > MAX_LENGTH) throw bad(source, `is over ${MAX_LENGTH} characters`, 'Move it into a script.');
  if (source.includes('\0')) throw bad(source, 'holds a NUL character', 'Remove it.');
  const { kind, payload } = splitHint(source);
  switch (kind) {
    case 'shell':
      return shellHint(source, payload);
    case 'file-exists':
    case 'file-absent':
      if (payload === '') throw malformed(source, kind);
      return { source, kind, path: checkedPath(source, payload) };
    case 'grep':
    case 'no-grep':
      return grepHint(source, kind, payload);
    case 'http':
      return httpHint(source, payload);
    case 'manual':
      return { source, kind };
  }
  if (STRUCTURAL_KINDS.includes(kind)) {
    throw bad(source, 'is a structural hint, which is not supported', 'Use a [grep:] or [shell:] hint.');
  }
  const near = nearest(kind, HINT_KINDS) as Hint['kind'];
  // What resembles no kind, such as `npm test`, is most likely a command.
  const guess = FORMS[source.includes(':') || near.startsWith(kind.slice(0, 2)) ? near : 'shell'];
  throw bad(source, 'is of an unknown kind', `Did you mean "${guess}"? The kinds are ${HINT_KINDS.join(', ')}.`);
}
