import { clip } from '../system/text.js';

/** Leaves room under 20 KB for the message around a result. */
export const MOST_REPLY_BYTES = 19_500;

/** The longest text and the longest list that are kept, from generous to bare. */
const LEVELS = [
  { chars: Infinity, items: Infinity },
  { chars: 6000, items: 100 },
  { chars: 2000, items: 40 },
  { chars: 1000, items: 20 },
  { chars: 400, items: 8 },
  { chars: 250, items: 3 },
  { chars: 200, items: 1 },
];
/** From this level on, a list is split into pages before its texts are cut any shorter. */
const PAGING_LEVEL = 3;
const MOST_CUTS_NAMED = 12;
const PORTION_BYTES = 6000;

export type ReplyData = Record<string, unknown>;
type Level = (typeof LEVELS)[number];

export interface Fitting<Reply> {
  render: (view: ReplyData) => Reply;
  /** How to get what is cut. */
  rest: string;
  /** The field whose text `portion` has already sized. It is never cut, since its cursor would then skip text. */
  whole?: string;
  pages?: { key: string; cursor: (kept: number) => string };
}

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** As much of a long text as one reply can carry twice, as data and in words. Escapes make some texts far longer. */
export function portion<Part extends { text: string }>(read: (size: number) => Part, size = PORTION_BYTES * 0.8): Part {
  const part = read(size);
  return bytesOf(part.text) <= PORTION_BYTES ? part : portion(read, size >> 1);
}

function shrink(value: unknown, level: Level, path: string, cuts: Set<string>): unknown {
  if (typeof value === 'string') {
    if (value.length > level.chars) cuts.add(path);
    return clip(value, level.chars);
  }
  if (Array.isArray(value)) {
    if (value.length > level.items) cuts.add(`${path} (first ${level.items} of ${value.length})`);
    return value.slice(0, level.items).map((item) => shrink(item, level, `${path}[]`, cuts));
  }
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [key, shrink(part, level, path ? `${path}.${key}` : key, cuts)]),
  );
}

/** The largest count up to `most` that passes, or 0. */
function largest(most: number, passes: (count: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Renders a view within the limit. What does not fit goes to the next page, or is cut and named in `cut`. */
export function fit<Reply>(view: ReplyData, { render, rest, whole, pages }: Fitting<Reply>): Reply {
  const list = ((pages && view[pages.key]) ?? []) as unknown[];
  const draw = (level: Level, kept: number): Reply => {
    const cuts = new Set<string>();
    const paged = pages && list.length > 0;
    const spared = whole ? { [whole]: view[whole] } : {};
    const others = { ...view, ...(whole && { [whole]: null }), ...(paged && { [pages.key]: [] }) };
    const part = { ...(shrink(others, level, '', cuts) as ReplyData), ...spared };
    if (paged) part[pages.key] = list.slice(0, kept).map((item) => shrink(item, level, `${pages.key}[]`, cuts));
    if (paged && kept < list.length) {
      part.next_cursor = pages.cursor(kept);
      cuts.add(`${pages.key} (${list.length - kept} more: pass next_cursor as cursor)`);
    }
    return render(cuts.size > 0 ? { ...part, cut: { fields: [...cuts].slice(-MOST_CUTS_NAMED), rest } } : part);
  };
  const fits = (reply: Reply): boolean => bytesOf(reply) <= MOST_REPLY_BYTES;
  // Every item takes at least 100 bytes, so no more than this many can fit.
  const most = Math.min(list.length, MOST_REPLY_BYTES / 100);

  for (const [index, level] of LEVELS.entries()) {
    const all = draw(level, most);
    if (fits(all)) return all;
    const kept = index < PAGING_LEVEL ? 0 : largest(most, (count) => fits(draw(level, count)));
    if (kept > 0) return draw(level, kept);
  }
  throw new Error('The reply cannot be made small enough.');
}
