export type NonEmpty<Item> = [Item, ...Item[]];

export const unique = (texts: string[]): string[] => [...new Set(texts)];

/** The groups are in the order of their first items. */
export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): NonEmpty<Item>[] {
  const groups = new Map<string, NonEmpty<Item>>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item] as NonEmpty<Item>);
  return [...groups.values()];
}
