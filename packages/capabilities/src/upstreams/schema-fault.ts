const TYPES: unknown[] = ["string", "number", "integer", "boolean", "object", "array", "null"];
/** The keywords that hold a schema or a list of schemas, and those that hold schemas by name. */
const NESTED = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];
const NAMED = ["properties", "patternProperties"];

/**
 * Where and how a JSON Schema is malformed, if it is. One such tool makes a model's provider refuse the whole request,
 * with every other tool in it.
 */
export function schemaFault(schema: unknown, at = "inputSchema"): string | undefined {
  if (typeof schema === "boolean") return undefined;
  if (!isObject(schema)) return `${at} is not a schema`;
  const { type = [], required = [] } = schema;
  if (![type].flat().every((name) => TYPES.includes(name))) return `${at}.type is not a JSON Schema type`;
  const isNames = Array.isArray(required) && required.every((name) => typeof name === "string");
  if (!isNames) return `${at}.required is not a list of names`;
  const unnamed = NAMED.find((key) => key in schema && !isObject(schema[key]));
  if (unnamed) return `${at}.${unnamed} is not an object`;
  const faults = [
    ...NESTED.flatMap((key) => [schema[key] ?? []].flat().map((inner) => schemaFault(inner, `${at}.${key}`))),
    ...NAMED.flatMap((key) =>
      Object.entries(schema[key] ?? {}).map(([name, inner]) => schemaFault(inner, `${at}.${key}.${name}`)),
    ),
  ];
  return faults.find(Boolean);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
