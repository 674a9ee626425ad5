import { expect, test } from "bun:test";
import { UserError } from "./errors.ts";
import { callTool, resultForModel } from "./mcp/tool.ts";
import { maskOf } from "./model-text.ts";
import { pageWithHint } from "./paging.ts";

const LINE = "password: hunter22";

test.each([UserError, Error])("a tool's failure is masked (%p)", async (Failure) => {
  const run = () => Promise.reject(new Failure(LINE));
  const { content } = await callTool({ name: "t", input: {}, run }, {}, {});
  expect(content[0].text).toContain(`password: ${maskOf("hunter22")}`);
});

test("another server's text and fields are masked, and its images and cursors stay", () => {
  const image = { type: "image", mimeType: "image/png", data: `AAAA/AIza${"q7Zx".repeat(9)}` };
  const nextPageToken = "q7Zx".repeat(8);
  const content = [{ type: "text", text: LINE }, image];
  expect(resultForModel({ content, structuredContent: { password: "hunter22", nextPageToken } })).toEqual({
    content: [{ type: "text", text: `password: ${maskOf("hunter22")}` }, image],
    structuredContent: { password: maskOf("hunter22"), nextPageToken },
  });
});

test("a page that starts after a secret's name does not show the secret", () => {
  expect(pageWithHint(LINE, "password: ".length)).toBe(maskOf("hunter22"));
});
