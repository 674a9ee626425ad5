/** Where a wanted item is in a sorted list, or where it would go. `isBefore` tells whether an item comes before it. */
export function firstNotBefore<T>(sorted: T[], isBefore: (item: T) => boolean): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}
