import { plain } from '../system/text.js';

const ELLIPSIS = '…';

/** Cuts `text` between characters so that it takes at most `maxBytes` of UTF-8, and marks the cut. */
export function clipBytes(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const room = new Uint8Array(maxBytes - Buffer.byteLength(ELLIPSIS));
  return text.slice(0, new TextEncoder().encodeInto(text, room).read) + ELLIPSIS;
}

/** Folds line breaks into spaces, so that a field cannot pose as several. */
export function foldLines(text: string): string {
  return plain(text).replace(/\s+/g, ' ').trim();
}
