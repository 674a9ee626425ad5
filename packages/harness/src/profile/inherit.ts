/** Named settings. */
export type Values = Record<string, unknown>;
/** For each setting that was copied from the user's profile, a fingerprint of what was copied. */
export type Fingerprints = Record<string, string>;

/**
 * Decides which of the user's settings to copy to the worker profile. A setting is copied unless the worker's value is
 * neither the user's nor the one that was last copied, which means that somebody chose it for the worker.
 * In `follow`, undefined marks a setting that the user has since removed.
 */
export function inherit(
  user: Values,
  worker: Values,
  last: Fingerprints,
): { follow: Values; fingerprints: Fingerprints } {
  const follow: Values = {};
  const fingerprints: Fingerprints = {};
  for (const name of new Set([...Object.keys(user), ...Object.keys(last)])) {
    const copies = [last[name], fingerprint(user[name])];
    if (isBlank(worker[name]) || copies.includes(fingerprint(worker[name]))) {
      follow[name] = isBlank(user[name]) ? undefined : user[name];
      if (follow[name] !== undefined) fingerprints[name] = fingerprint(user[name]);
    } else if (last[name]) {
      // Keep the old fingerprint, so that the file need not be rewritten after the user chooses a value in it.
      fingerprints[name] = last[name];
    }
  }
  return { follow, fingerprints };
}

/** The value if it is a mapping, else an empty one. */
export function mapping(value: unknown): Values {
  return isMapping(value) ? value : {};
}

export function isMapping(value: unknown): value is Values {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** The value if it is text, else the empty string. */
export function textOf(value: unknown): string {
  return typeof value === "string" ? value.trim() : "";
}

/** A harness that saves its settings may add empty ones. */
function isBlank(value: unknown): boolean {
  if (Array.isArray(value) || isMapping(value)) return Object.keys(value).length === 0;
  return value === undefined || value === null || value === "";
}

/** The same for equal values, whatever the order of their keys. It starts with a letter, so YAML reads it as text. */
function fingerprint(value: unknown): string {
  const json = JSON.stringify(value ?? null, (_, part) =>
    isMapping(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
  return `h${Bun.SHA256.hash(json, "hex").slice(0, 12)}`;
}
