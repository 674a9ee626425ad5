import type { Argument, Tool, ToolList } from "../types.ts";

export const GONE = "the tool is gone";

/** How the way to call each tool has changed, by its name. Order, wording and defaults do not count. */
export function driftOf(before: ToolList, after: ToolList): Map<string, string[]> {
  const now = new Map(after.tools.map((tool) => [tool.name, tool]));
  const exact = before.source === "probed" && after.source === "probed";
  const drift = before.tools.map((old): [string, string[]] => {
    const tool = now.get(old.name);
    return [old.name, tool ? changesOf(old, tool, exact) : [GONE]];
  });
  return new Map(drift.filter(([, changes]) => changes.length > 0));
}

/** Whether two lists say the same, in whatever order. */
export function sameList(a: ToolList, b: ToolList): boolean {
  const argument = ({ name, type, required, description, values, default: fallback }: Argument) =>
    JSON.stringify([name, type, required, description, values?.toSorted(), fallback]);
  const tool = (one: Tool) => JSON.stringify([one.name, one.description, one.arguments.map(argument).sort()]);
  const whole = (list: ToolList) => [
    list.source,
    list.summary,
    list.category,
    list.probedIn,
    list.instructions,
    list.tools.map(tool).sort(),
  ];
  return Bun.deepEquals(whole(a), whole(b));
}

/** A list that an agent supplied may leave arguments out and has no types, so only what both lists state is compared. */
function changesOf(before: Tool, after: Tool, exact: boolean): string[] {
  if (!exact && (before.arguments.length === 0 || after.arguments.length === 0)) return [];
  const old = new Map(before.arguments.map((argument) => [argument.name, argument]));
  const now = new Map(after.arguments.map((argument) => [argument.name, argument]));
  const counts = ({ name, required }: Argument) => exact || (required && !name.includes("."));
  const changes = after.arguments.flatMap((argument) => {
    const was = old.get(argument.name);
    if (was) return argumentChanges(was, argument);
    return counts(argument) ? [`${argument.name} is new${argument.required ? " and required" : ""}`] : [];
  });
  const gone = before.arguments.filter(({ name, type }) => !now.has(name) && (exact || !type));
  return [...changes, ...gone.map(({ name }) => `${name} is gone`)];
}

function argumentChanges(before: Argument, after: Argument): string[] {
  const { name } = after;
  const changes =
    before.required === after.required ? [] : [`${name} is now ${after.required ? "required" : "optional"}`];
  if (!before.type || !after.type) return changes;
  if (before.type !== after.type) changes.push(`${name} went from ${before.type} to ${after.type}`);
  const old = new Set(before.values);
  const now = new Set(after.values);
  const list = (values: Set<string>) => [...values].join(", ");
  const lost = old.difference(now);
  const gained = now.difference(old);
  if (old.size === 0 && now.size > 0) return [...changes, `${name} now takes only ${list(now)}`];
  if (old.size > 0 && now.size === 0) return [...changes, `${name} is no longer limited to ${list(old)}`];
  if (lost.size > 0) changes.push(`${name} no longer takes ${list(lost)}`);
  if (gained.size > 0) changes.push(`${name} now also takes ${list(gained)}`);
  return changes;
}
