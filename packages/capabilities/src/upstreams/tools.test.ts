import { expect, test } from "bun:test";
import { boundedResult, proxiedTool } from "./tools.ts";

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
