import { expect, test } from "bun:test";
import { boundedResult, listable, proxiedTool } from "./tools.ts";

test("a schema is made flat: references are inlined, even circular ones, and a root union is merged", () => {
  const node = { type: "object", properties: { next: { $ref: "#/$defs/node" }, $ref: { type: "string" } } };
  const inputSchema = {
    $defs: { node },
    allOf: [{ properties: { tree: { $ref: "#/$defs/node", description: "A tree." } }, required: ["tree"] }],
    oneOf: [{ properties: { a: { type: "string" } }, required: ["a"] }],
  };
  const tree = { type: "object", description: "A tree.", properties: { next: {}, $ref: { type: "string" } } };
  expect(proxiedTool("db", { name: "t", inputSchema }).inputSchema).toEqual({
    type: "object",
    properties: { a: { type: "string" }, tree },
    required: ["tree"],
  });
});

test("a description stays under 2,000 bytes", () => {
  const { description } = proxiedTool("db", { name: "t", description: "語".repeat(3000), inputSchema: {} });
  expect(Buffer.byteLength(description)).toBeWithin(1800, 2000);
});

test("a result is cut to the limit and says so; images pass; an error is text; structured content is not doubled", () => {
  const image = { type: "image", data: "AAAA", mimeType: "image/png" };
  const text = { type: "text", text: "x".repeat(30_000) };
  const { content, ...rest } = boundedResult({
    content: [text, image, text, text],
    isError: true,
    structuredContent: {},
  });
  expect(rest).toEqual({});
  expect(content[0].text).toStartWith("Error: xxx");
  expect(content[1]).toEqual(image);
  expect(content.map((block) => block.text).join("").length).toBeWithin(39_000, 40_000);
  expect(content.at(-1).text).toContain("characters were cut");
  expect(boundedResult({ content: [], structuredContent: { a: 1 } }).content).toEqual([
    { type: "text", text: '{"a":1}' },
  ]);
});

test("structured content arrives beside text that does not repeat it", () => {
  const texts = (text, structuredContent) =>
    boundedResult({ content: [{ type: "text", text }], structuredContent }).content.map((block) => block.text);
  expect(texts("Found 2 rows.", { rows: [1, 2] })).toEqual(["Found 2 rows.", '{"rows":[1,2]}']);
  expect(texts('{ "a": 1, "b": 2 }', { b: 2, a: 1 })).toHaveLength(1);
  expect(texts("Done.", { result: "Done." })).toHaveLength(1);
});

test("a tool with a malformed schema is left out and named, and an argument called type or required is fine", () => {
  const tool = (name, properties) => ({ name, inputSchema: { type: "object", properties } });
  const { listed, leftOut } = listable("db", [
    tool("count", { ids: { type: "array", items: { type: "int" } } }),
    tool("find", { id: { type: "string" }, required: ["id"] }),
    tool("drop", { id: { type: "string", required: true } }),
    tool("fine", { type: { type: ["string", "null"], default: { type: "int" } }, required: { type: "boolean" } }),
  ]);
  expect(listed.map(({ name }) => name)).toEqual(["db__fine"]);
  expect(leftOut).toEqual([
    "db__count (inputSchema.properties.ids.items.type is not a JSON Schema type)",
    "db__find (inputSchema.properties.required is not a schema)",
    "db__drop (inputSchema.properties.id.required is not a list of names)",
  ]);
});

test("a secret in a listed tool's title, description or schema is masked", () => {
  const key = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const inputSchema = { properties: { auth: { type: "string", description: `Such as ${key}` } } };
  const listed = JSON.stringify(proxiedTool("db", { name: "t", title: key, description: `Uses ${key}`, inputSchema }));
  expect(listed.match(/\[MASKED-/g)).toHaveLength(3);
  expect(listed).not.toContain("ghp_");
});
