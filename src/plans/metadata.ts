import { parseTimeout, TIMEOUT_FORMAT } from '../config/duration.js';
import { nearest } from '../config/nearest.js';
import { staysInside } from '../config/paths.js';
import type { Line } from './markdown.js';
import { error, type PlanTask, type Problem } from './plan.js';

export type Metadata = Omit<PlanTask, 'name' | 'title' | 'description' | 'criteria' | 'line'>;

export interface MetadataLine {
  line: Line;
  key: string;
  /** Null for an unknown key. */
  field: keyof Metadata | null;
  value: string;
  /** The next line is a bullet. If the value is empty, the author probably put it there as a list. */
  listFollows?: boolean;
}

const MAX_GLOBS = 200;
const GLOBS = `up to ${MAX_GLOBS} globs inside the repository, in at most 10,000 characters`;
const unquote = (text: string): string => text.trim().replaceAll(/^[`'"]|[`'"]$/g, '');

/** Splits at commas, but not those of a glob's `{a,b}`. */
function list(value: string): string[] {
  const items =
    unquote(value)
      .replace(/^\[(.*)\]$/s, '$1')
      .match(/(?:\{[^{}]*\}|[^,]){1,10000}/g) ?? [];
  return [...new Set(items.map(unquote))].filter(Boolean);
}

function names(value: string): string[] {
  if (/^(?:none|n\/a|[-–—])$/i.test(value)) return [];
  return list(value.replaceAll(/[\s;]+/g, ','));
}

function globs(value: string): string[] | undefined {
  if (value.length > 10_000) return undefined;
  const items = list(value);
  return items.length <= MAX_GLOBS && items.every(staysInside) ? items : undefined;
}

function whole(value: string, least: number): number | undefined {
  return /^\d{1,9}$/.test(value) && Number(value) >= least ? Number(value) : undefined;
}

/** `read` gives undefined for a value that is not what the key `expects`. */
type Keys = {
  [Field in keyof Required<Metadata>]: {
    key: string;
    expects: string;
    read: (value: string) => Metadata[Field] | undefined;
  };
};

export const KEYS: Keys = {
  effort: { key: 'Effort', expects: 'a word', read: unquote },
  dependsOn: { key: 'Depends-on', expects: 'task ids', read: names },
  wave: { key: 'Wave', expects: 'a whole number', read: (value) => whole(value, 0) },
  module: { key: 'Module', expects: 'a name', read: unquote },
  maxAttempts: { key: 'Max-Attempts', expects: 'a whole number from 1', read: (value) => whole(value, 1) },
  agentTimeoutMs: { key: 'Agent-timeout', expects: TIMEOUT_FORMAT, read: (value) => parseTimeout(value) ?? undefined },
  frozen: { key: 'Frozen', expects: GLOBS, read: globs },
  changesTests: { key: 'Changes-tests', expects: GLOBS, read: globs },
  skills: { key: 'Skills', expects: 'names', read: list },
  category: { key: 'Category', expects: 'text', read: (value) => value },
};

const fold = (key: string): string => key.toLowerCase().replaceAll(/[^a-z]/g, '');
const FIELDS = new Map(Object.entries(KEYS).map(([field, { key }]) => [fold(key), field as keyof Metadata]));
const KEY_LINE = /^\s*(?:[-*+]\s+)?(?:(\*\*|__)([a-z][\w -]{0,30})(?:\1 ?:|:\1)|([a-z][\w -]{0,30}):)(.*)$/is;

/** Reads `**Key**: value`. A known key may also go without its stars. */
export function metadataLine(line: Line): MetadataLine | null {
  const [, , boldKey, plainKey, rest = ''] = (line.literal ? null : KEY_LINE.exec(line.text)) ?? [];
  const key = boldKey ?? plainKey;
  const field = FIELDS.get(fold(key ?? '')) ?? null;
  if (!key || (!field && !boldKey)) return null;
  return { line, key, field, value: rest.replace(/\s(?:#\s|<!--).*$/s, '').trim() };
}

export function readMetadata(entries: MetadataLine[], problems: Problem[]): Metadata {
  const metadata: Metadata = {
    effort: null,
    dependsOn: null,
    wave: null,
    module: null,
    maxAttempts: null,
    agentTimeoutMs: null,
    frozen: [],
    skills: [],
    category: null,
  };
  const seen = new Set<string>();
  for (const { line, key, field, value, listFollows } of entries) {
    if (!field) {
      const guess = KEYS[FIELDS.get(nearest(fold(key), [...FIELDS.keys()]))!].key;
      const remedy = `Did you mean "${guess}"? If it is prose, put it under "### Description".`;
      problems.push(error(line.number, `"${key}" is an unknown metadata key.`, remedy));
    } else if (seen.has(field)) {
      problems.push(error(line.number, `${KEYS[field].key} is given twice.`, 'Keep one of the two lines.'));
    } else if (value === '' && listFollows) {
      problems.push(
        error(line.number, `${KEYS[field].key} has no value.`, 'Give it on the same line, or remove the key.'),
      );
    } else if (value !== '') {
      seen.add(field);
      const read = KEYS[field].read(value);
      if (read !== undefined) Object.assign(metadata, { [field]: read });
      else problems.push(error(line.number, `${KEYS[field].key} has a bad value.`, `Give ${KEYS[field].expects}.`));
    }
  }
  return metadata;
}
