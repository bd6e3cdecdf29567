/** The middle one of the items by their value, or the higher of the two in the middle. */
export function median<Item>(items: readonly Item[], value: (item: Item) => number = Number): Item {
  return items.toSorted((one, other) => value(one) - value(other))[items.length >> 1] as Item;
}
