import { closest } from 'fastest-levenshtein';

/** The known word that a misspelt one is closest to. Long input is cut, since distance costs length times length. */
export function nearest(word: string, known: readonly string[]): string {
  return closest(word.slice(0, 100).toLowerCase(), known);
}
