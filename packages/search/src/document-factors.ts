import type { DocumentSlots, SlotTable } from "./slot-table.ts";
import type { Query } from "./types.ts";

/** What multiplies a document's scores: its weight times a query's boosts, or 0 when the query's filter leaves it out. */
export type FactorOf = (document: DocumentSlots) => number;

export function documentFactors(slotTable: SlotTable, { filter = {}, boost = [] }: Query): FactorOf {
  const required = (filter.all ?? []).map((label) => markLabelled(slotTable, [label].flat()));
  if (filter.any?.length) required.push(markLabelled(slotTable, filter.any));
  const forbidden = filter.none?.length ? markLabelled(slotTable, filter.none) : undefined;
  const excludedIds = new Set(filter.exclude);
  const onlyIds = filter.ids && new Set(filter.ids);
  const boosts = boost.map(({ label, factor }) => ({ marks: markLabelled(slotTable, [label].flat()), factor }));
  return ({ id, start, weight }) => {
    if (forbidden?.[start] || excludedIds.has(id) || onlyIds?.has(id) === false) return 0;
    for (const marks of required) if (!marks[start]) return 0;
    let product = weight;
    for (const { marks, factor } of boosts) if (marks[start]) product *= factor;
    return product;
  };
}

/** An array by slot, with a 1 at the first slot of each document that has any of the labels. */
function markLabelled(slotTable: SlotTable, labels: string[]): Uint8Array {
  const marks = new Uint8Array(slotTable.keys.length);
  for (const label of labels) {
    for (const slot of slotTable.postings.ofLabel(label)) marks[slot] = 1;
  }
  return marks;
}
