import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { argumentsOf, topLevel } from "./arguments.ts";
import { driftOf, sameList } from "./drift.ts";
import { readTools, toolsContent } from "./tools-file.ts";

const stored = (list) => {
  const { fields, body } = toolsContent("s", list);
  return readTools(fields, body);
};
const probed = (schema, description = "") =>
  stored({ source: "probed", tools: [{ name: "send", description, arguments: argumentsOf(schema) }] });
const object = (properties, required = []) => ({ type: "object", properties, required });
const text = { type: "string" };
const base = { to: text, mode: { enum: ["a", "b"] }, parts: { type: "array", items: object({ id: text }, ["id"]) } };

test("nested, referenced, optional and recursive arguments are all described", () => {
  const schema = {
    ...object({ tree: { $ref: "#/$defs/Node" }, ids: { type: "array", items: { type: ["string", "integer"] } } }, [
      "tree",
    ]),
    $defs: {
      Node: object({
        kind: { anyOf: [{ $ref: "#/$defs/Kind" }, { type: "null" }], default: "x" },
        next: { $ref: "#/$defs/Node" },
      }),
      Kind: { type: "string", enum: ["x", "y"], description: "What\nit is" },
    },
  };
  const found = probed(schema).tools[0].arguments;
  expect(found).toEqual(argumentsOf(schema));
  expect(found.slice(0, 2)).toEqual([
    { name: "tree", type: "object", required: true, description: "" },
    {
      name: "tree.kind",
      type: "string | null",
      required: false,
      description: "What it is",
      values: ['"x"', '"y"'],
      default: '"x"',
    },
  ]);
  expect(topLevel(found).map(({ name, type }) => [name, type])).toEqual([
    ["tree", "object"],
    ["ids", "(integer | string)[]"],
  ]);
  expect(argumentsOf({ $ref: "#", properties: { a: true, b: { $ref: "#/none" } } }).map(({ type }) => type)).toEqual([
    "any",
    "any",
  ]);
});

test.each([
  [{ to: { type: "number" } }, ["to", "mode"], "to went from string to number"],
  [{ mode: { enum: ["a"] } }, ["to", "mode"], 'mode no longer takes "b"'],
  [{ mode: { enum: ["a", "b", "c"] } }, ["to", "mode"], 'mode now also takes "c"'],
  [{ to: { type: "string", enum: ["me"] } }, ["to", "mode"], 'to now takes only "me"'],
  [{}, ["to"], "mode is now optional"],
  [{ cc: text }, ["to", "mode", "cc"], "cc is new and required"],
  [{ parts: { type: "array", items: object({}) } }, ["to", "mode"], "parts[].id is gone"],
])("drift is named (%#)", (changed, required, drift) => {
  const found = driftOf(probed(object(base, ["to", "mode"])), probed(object({ ...base, ...changed }, required)));
  expect([...found]).toEqual([["send", [drift]]]);
});

test("order is no change, and wording is no drift", () => {
  const before = probed(object(base, ["to", "mode"]));
  const reordered = object({ parts: base.parts, mode: { enum: ["b", "a"] }, to: text }, ["mode", "to"]);
  expect(sameList(before, probed(reordered))).toBe(true);
  expect(sameList(before, probed(reordered, "New words"))).toBe(false);
  expect(driftOf(before, probed(reordered, "New words")).size).toBe(0);
});

test("a seeded list drifts only in what it stated", () => {
  const seeded = (...names) => {
    const given = names.map((name) => ({ name, type: "", required: true, description: "" }));
    return stored({ source: "seeded", tools: [{ name: "send", description: "", arguments: given }] });
  };
  const now = probed(object(base, ["to"]));
  expect([driftOf(seeded(), now).size, driftOf(seeded("to"), now).size]).toEqual([0, 0]);
  expect(driftOf(seeded("to", "channel"), now).get("send")).toEqual(["channel is gone"]);
});

test("no description can pass for a heading, an argument or a remark", () => {
  const piece = fc.constantFrom(
    "\n",
    "\r",
    "\u2028",
    "## x",
    "- `a` (string)",
    "> ",
    "```",
    "  - default: 1",
    "): ",
    "word",
  );
  const words = fc.array(piece, { maxLength: 6 }).map((parts) => parts.join(""));
  const property = fc.property(words, words, (description, about) => {
    const list = probed(object({ to: { ...text, description: about, enum: [about] } }, ["to"]), description);
    expect(list.tools).toHaveLength(1);
    expect(list.tools[0].remarks).toBeUndefined();
    expect(list.tools[0].arguments).toMatchObject([{ name: "to", type: "string", required: true }]);
    expect(stored(list)).toEqual(list);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

test("a person's lines among the arguments are remarks, and hide no argument", () => {
  const list = probed(object(base, ["to"]));
  const { fields, body } = toolsContent("s", list);
  const edited = readTools(fields, body.replace("- `mode`", "  - Ask Ops for it.\n- `cc`: not there yet\n- `mode`"));
  expect(sameList(edited, list)).toBe(true);
  expect(edited.tools[0].remarks).toBe("  - Ask Ops for it.\n- `cc`: not there yet");
});
