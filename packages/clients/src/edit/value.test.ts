import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseConfig, valueAt } from "../document.ts";
import { withValue } from "./value.ts";

const entry = { command: "/a b/bun", args: ["--x", "mcp"], env: { MODE: "off" } };
const path = ["servers", "ours"];

const FILES = {
  json: [
    '{\n  "servers": {\n    "a": { "command": "x" } // mine\n    // last\n  },\n  "z": 1.10\n}\n',
    '{\n\t/* top */\n\t"servers": {\n\t\t"a": {},\n\t},\n}',
    '{"servers":{"a":{"command":"x"}},"big":12345678901234567890}',
    '{\n    "servers": {}\n}\n',
    '{\n  "servers": {\n    // none yet\n  }\n}\n',
    '{ "servers": { "a": 1 /* , */ } }',
    '{"servers": {"old": 1}, "servers": {"a": 1}}',
  ],
  toml: [
    '# top\nmodel = "x" # why\n\n[servers.a]\ncommand = "x"\n\n[other]\nn = 0x10\n',
    'servers = { a = { command = "x" } } # inline\n',
    'servers.a.command = "x"',
    '[servers]\n[notes]\ntext = """\n[servers.ours]\n"""\n# end\n',
  ],
  yaml: [
    "# top\nservers:\n    a:   # mine\n        args:\n        - x   # why\n\n# next\nzip: 01234\n",
    "servers: {a: {command: x}}  # flow\n",
    "servers: {}  # none yet\nz: 1",
    "servers:\n  a:\n    note: |\n      one\n      # two\n\nz: 'x'\n",
    "servers:\n  a:\n    note: |+\n      one\n\nz: 1\n",
    "---\nbase: &base {t: 1}\nservers:\n  a: *base\n  b:\n...\n",
    '{\n  "servers": {\n    "a": 1\n  }\n}\n',
  ],
};

describe.each(Object.entries(FILES))("%s", (format, files) => {
  const texts = files.flatMap((text) => [text, text.replaceAll("\n", "\r\n")]);

  test.each(texts)("adding, changing and removing gives the same bytes back: %j", (text) => {
    let edited = withValue(text, format, path, entry);
    expect(valueAt(parseConfig(edited, format), ...path)).toEqual(entry);
    if (text.includes("\r")) expect(edited).not.toMatch(/[^\r]\n/);
    for (const comment of text.match(/(#|\/\/|\/\*).*/g) ?? []) expect(edited).toContain(comment);
    expect(withValue(edited, format, path, entry)).toBe(edited);

    edited = withValue(edited, format, [...path, "args"], ["other"]);
    edited = withValue(edited, format, [...path, "env", "NEW"], "1");
    edited = withValue(edited, format, [...path, "env", "MODE"], undefined);
    edited = withValue(edited, format, [...path, "tools", "all"], true);
    const changed = { ...entry, args: ["other"], env: { NEW: "1" }, tools: { all: true } };
    expect(valueAt(parseConfig(edited, format), ...path)).toEqual(changed);
    expect(withValue(edited, format, path, undefined)).toBe(text);
  });

  test("any text can be a value", () => {
    const property = fc.property(
      fc.constantFrom(...texts),
      fc.string({ unit: "binary" }),
      fc.string(),
      (text, a, b) => {
        const value = { command: a, args: [b] };
        const edited = withValue(text, format, path, value);
        expect(valueAt(parseConfig(edited, format), ...path)).toEqual(value);
        expect(withValue(edited, format, path, undefined)).toBe(text);
      },
    );
    fc.assert(property, { seed: 4, numRuns: 100 });
  });
});

test.each([
  ["json", "", '{\n  "servers": {\n    "ours": {\n      "n": 1\n    }\n  }\n}\n'],
  ["json", '{\n\t"a": 1 // c\n}', '{\n\t"a": 1, // c\n\t"servers": {\n\t\t"ours": {\n\t\t\t"n": 1\n\t\t}\n\t}\n}'],
  ["toml", "", "[servers.ours]\nn = 1\n"],
  ["toml", "a = 1\n", "a = 1\n\n[servers.ours]\nn = 1\n"],
  ["yaml", "# only this\n", '# only this\nservers:\n  ours:\n    "n": 1\n'],
  ["yaml", "servers: # c\nz: 1\n", 'servers: # c\n  ours:\n    "n": 1\nz: 1\n'],
  ["yaml", "{}\n", 'servers:\n  ours:\n    "n": 1\n'],
])("%s: what is missing on the way is made: %j", (format, text, expected) => {
  expect(withValue(text, format, path, { n: 1 })).toBe(expected);
});

test.each([
  ["json", '{"servers": {\n  // a\n  "ours": {}, // b\n  "z": 1\n}}', '{"servers": {\n  // a\n   // b\n  "z": 1\n}}'],
  ["json", '{"servers": {"ours": 1, "z": 1}}', '{"servers": { "z": 1}}'],
  ["toml", '[servers.ours]\nc = 1\n\n# z\n[z]\n\n[servers."ours".env]\nA = "1"\n', "\n# z\n[z]\n"],
  ["toml", "[servers]\nours.a = 1\nz = 1\nours.b = 2\n", "[servers]\nz = 1\n"],
  ["yaml", "servers:\n  ours:\n    a: 1\n  # about z\n  z: 1\n", "servers:\n  # about z\n  z: 1\n"],
])("%s: an entry that somebody else wrote is removed alone: %j", (format, text, expected) => {
  expect(withValue(text, format, path, undefined)).toBe(expected);
});

test.each([
  ["json", '{"servers": []}', "servers is not an object"],
  ["json", '{\n"servers": }', "line 2"],
  ["yaml", "servers: &shared\n  a: 1\nother: *shared\n", "cannot be changed alone"],
  ["yaml", "base: &base {a: 1}\nservers: *base\n", "cannot be changed alone"],
])("%s: an edit that would change more is refused: %j", (format, text, message) => {
  expect(() => withValue(text, format, path, entry)).toThrow(message);
});

test.each([
  ["toml", "a = 1\r\nb = 2\n"],
  ["yaml", "# old Mac\rservers:\r  a: 1\r"],
])("%s: odd line ends survive: %j", (format, text) => {
  const edited = withValue(text, format, path, entry);
  expect(valueAt(parseConfig(edited, format), ...path)).toEqual(entry);
  expect(withValue(edited, format, path, undefined)).toBe(text);
});
