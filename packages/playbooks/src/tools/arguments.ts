import { clip, oneLine } from "@librarian/base/text";
import { listOf } from "@librarian/okf";
import type { Argument } from "../types.ts";

type Schema = Record<string, unknown>;

const JSON_TYPES = ["string", "number", "integer", "boolean", "object", "array", "null"];
const MAX_DEPTH = 5;
const MAX_NESTED = 300;
const MAX_BRANCHES = 200;

/** The arguments of a JSON Schema, each followed by those nested in it. References are followed, but not in circles. */
export function argumentsOf(root: Schema): Argument[] {
  let nested = 0;
  const walk = (branches: Schema[], prefix: string, above: Schema[], depth: number): Argument[] => {
    const objects = branches.filter((branch) => isSchema(branch.properties) || Array.isArray(branch.required));
    const requiredIn = (object: Schema) => listOf(object.required).filter((name) => typeof name === "string");
    const names = new Set(
      objects.flatMap((object) => [...Object.keys(object.properties ?? {}), ...requiredIn(object)]),
    );
    // Nested names are sorted, so that the limit cuts a reordered schema at the same place.
    const fields = (depth === 0 ? [...names] : [...names].sort()).map((name) => {
      const declared = objects.map((object) => (object.properties as Schema | undefined)?.[name]).filter(isSchema);
      const required = objects.every((object) => requiredIn(object).includes(name));
      return { name, declared, required };
    });
    return fields.flatMap(({ name, declared, required }) => {
      if (!oneLine(name)) return [];
      nested = depth === 0 ? 0 : nested + 1;
      if (nested > MAX_NESTED) return [];
      const own = declared.flatMap((schema) => branchesOf(schema, root));
      const items = own.flatMap((branch) => itemsOf(branch, root));
      const path = prefix + oneLine(name);
      const argument = describe(path, required, declared, own, items, root);
      if (depth >= MAX_DEPTH || declared.some((schema) => above.includes(schema))) return [argument];
      const chain = [...above, ...declared];
      return [argument, ...walk(own, `${path}.`, chain, depth + 1), ...walk(items, `${path}[].`, chain, depth + 1)];
    });
  };
  // Two arguments can have one path, such as `b` inside `a` and a top-level `a.b`. Keep one.
  const all = walk(branchesOf(root, root), "", [], 0);
  return [...new Map(all.map((argument) => [argument.name, argument])).values()];
}

/** The arguments that are not inside another one. */
export function topLevel(all: Argument[]): Argument[] {
  const isInside = (name: string, parent: string) => name.startsWith(`${parent}.`) || name.startsWith(`${parent}[].`);
  const parents = all.filter(({ type }) => type.includes("object"));
  return all.filter(({ name }) => !parents.some((parent) => isInside(name, parent.name)));
}

/** Whether a text is a type as `argumentsOf` writes one. */
export function isTypeText(text: string): boolean {
  return text.match(/[^\s|()[\]]+/g)?.every((word) => word === "any" || JSON_TYPES.includes(word)) ?? false;
}

function describe(
  name: string,
  required: boolean,
  declared: Schema[],
  own: Schema[],
  items: Schema[],
  root: Schema,
): Argument {
  const schemas = [...declared, ...own];
  const description = schemas.map((schema) => schema.description).find((text) => typeof text === "string");
  const fallback = schemas.map((schema) => schema.default).find((value) => value !== undefined && value !== null);
  const allowed = [...own, ...items].flatMap((branch) => ("const" in branch ? [branch.const] : listOf(branch.enum)));
  return {
    name,
    type: typeOf(own, root, 0),
    required,
    description: oneLine(description ?? ""),
    ...(allowed.length > 0 && { values: [...new Set(allowed.map((value) => JSON.stringify(value)))] }),
    ...(fallback !== undefined && { default: clip(JSON.stringify(fallback), 200) }),
  };
}

function typeOf(branches: Schema[], root: Schema, depth: number): string {
  const types = branches.flatMap((branch) =>
    declaredTypes(branch).map((type) => {
      if (type !== "array") return type;
      const item = depth < 2 ? typeOf(itemsOf(branch, root), root, depth + 1) : "any";
      return item.includes(" | ") ? `(${item})[]` : `${item}[]`;
    }),
  );
  const nullLast = (a: string, b: string) => Number(a === "null") - Number(b === "null") || (a < b ? -1 : 1);
  return [...new Set(types)].sort(nullLast).join(" | ") || "any";
}

function declaredTypes(branch: Schema): string[] {
  const named = listOf(branch.type).filter((type): type is string => JSON_TYPES.includes(type as string));
  if (named.length > 0) return named;
  if (branch.properties) return ["object"];
  if (branch.items) return ["array"];
  const values = "const" in branch ? [branch.const] : listOf(branch.enum);
  return values.map((value) => (value === null ? "null" : typeof value));
}

function itemsOf(branch: Schema, root: Schema): Schema[] {
  return [...listOf(branch.items), ...listOf(branch.prefixItems)].flatMap((item) => branchesOf(item, root));
}

/** The plain schemas that one stands for, once `$ref` and `allOf` are merged in and `anyOf` and `oneOf` spread out. */
function branchesOf(schema: unknown, root: Schema, budget = { left: MAX_BRANCHES }): Schema[] {
  if (!isSchema(schema) || budget.left-- <= 0) return [];
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  const spread = (parts: unknown[]) => parts.flatMap((part) => branchesOf(part, root, budget));
  const factors = [
    spread(typeof $ref === "string" ? [resolve($ref, root)] : []),
    ...listOf(allOf).map((part) => spread([part])),
    spread([...listOf(anyOf), ...listOf(oneOf)]),
  ];
  let branches = [own];
  for (const choices of factors.filter((factor) => factor.length > 0)) {
    branches = branches.flatMap((base) => choices.map((choice) => merge(base, choice))).slice(0, MAX_BRANCHES);
  }
  return branches;
}

function merge(base: Schema, more: Schema): Schema {
  const merged = { ...more, ...base };
  if (base.properties && more.properties) merged.properties = { ...base.properties, ...more.properties };
  if (base.required && more.required) merged.required = [...listOf(base.required), ...listOf(more.required)];
  return merged;
}

function resolve(reference: string, root: Schema): unknown {
  if (!reference.startsWith("#")) return undefined;
  const steps = reference
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return steps.reduce<unknown>((node, step) => (node as Schema | undefined)?.[step], root);
}

function isSchema(value: unknown): value is Schema {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
