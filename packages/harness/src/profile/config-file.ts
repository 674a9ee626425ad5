import { withEol } from "@librarian/base/encoding";
import { messageOf } from "@librarian/base/errors";
import { type Document, isMap, parseDocument } from "yaml";
import { HarnessError, type ProfileFile } from "../types.ts";
import { profileFile, readProfileFile } from "./files.ts";
import { type Fingerprints, inherit, isMapping, mapping, type Values } from "./inherit.ts";

/** A harness's YAML settings. A missing file is an empty one. */
export interface Config {
  path: string;
  text: string;
  values: Values;
  document: Document;
}

/** The fingerprints are a key, not a comment, because both harnesses drop comments when they save their settings. */
const FINGERPRINTS_KEY = "librarian";

/** Hermes reads YAML 1.1, in which `off` is a boolean, and OMP reads 1.2. Both let the last of two equal keys win. */
export function readConfig(path: string, version: "1.1" | "1.2"): Config {
  const text = readProfileFile(path) ?? "";
  const document = parseDocument(withEol(text), { version, uniqueKeys: false, merge: true, logLevel: "error" });
  const format = path.endsWith(".json") ? "JSON" : "YAML";
  try {
    const [error] = document.errors;
    // The library's own message quotes the line, which may hold a key.
    if (error) throw new Error(`line ${error.linePos?.[0].line} is not valid ${format}`);
    const values = document.toJS() ?? {};
    if (!isMapping(values)) throw new Error(`it is not a ${format} mapping`);
    return { path, text, values, document };
  } catch (error) {
    throw new HarnessError("profile", `Cannot use ${path}: ${messageOf(error)}. Correct it and try again.`);
  }
}

/** Whether Librarian has written these settings before. */
export function isWrittenByLibrarian({ values }: Config): boolean {
  return getIn(values, `${FINGERPRINTS_KEY}.version`) !== undefined;
}

/** The worker's settings after following the user's in `names`. A name with a dot is a nested setting. */
export function inheritConfig(worker: Config, user: Values, names: string[]): Values {
  const pick = (values: Values) => Object.fromEntries(names.map((name) => [name, getIn(values, name)]));
  const last = mapping(getIn(worker.values, `${FINGERPRINTS_KEY}.inherited`)) as Fingerprints;
  const { follow, fingerprints } = inherit(pick(user), pick(worker.values), last);
  return setAll(worker.values, { ...follow, [FINGERPRINTS_KEY]: { version: 1, inherited: fingerprints } });
}

/** A copy of `values` with each dotted name set, or removed where its value is undefined. */
export function setAll(values: Values, changes: Values): Values {
  let result = values;
  for (const [name, value] of Object.entries(changes)) result = setIn(result, name.split("."), value);
  return result;
}

/**
 * The file that holds `settings` with `isolation` laid over them.
 * Keys that do not change keep their comments, and a file that is right keeps its bytes.
 */
export function planConfig(config: Config, settings: Values, isolation: Values): ProfileFile {
  const { path, text, values: before, document } = config;
  const values = setAll(settings, isolation);
  const keys = new Set([...Object.keys(before), ...Object.keys(values)]);
  const changed = [...keys].filter((key) => !Bun.deepEquals(before[key], values[key]));
  if (changed.length === 0) return profileFile(path, text);

  const edited = document.clone();
  const create = (value: unknown) => edited.createNode(value, { aliasDuplicateObjects: false });
  // An edit in place could cut an alias off from its anchor.
  if (!isMap(edited.contents) || edited.contents.flow || /(^|\s)&\w/.test(text)) {
    edited.contents = create(values);
  } else {
    for (const key of changed) {
      // A key may occur more than once.
      while (edited.has(key)) edited.delete(key);
      if (values[key] !== undefined) edited.set(key, create(values[key]));
    }
  }
  const breaches = Object.keys(isolation).filter((name) => !Bun.deepEquals(getIn(before, name), isolation[name]));
  return profileFile(path, edited.toString({ lineWidth: 0 }), breaches);
}

function getIn(values: Values, name: string): unknown {
  return name.split(".").reduce<unknown>((value, key) => mapping(value)[key], values);
}

function setIn(values: Values, [key = "", ...deeper]: string[], value: unknown): Values {
  if (value === undefined && getIn(values, [key, ...deeper].join(".")) === undefined) return values;
  const { [key]: old, ...others } = values;
  const next = deeper.length > 0 ? setIn(mapping(old), deeper, value) : value;
  return next === undefined ? others : { ...values, [key]: next };
}
