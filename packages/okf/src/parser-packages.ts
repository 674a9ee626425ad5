// The build makes this module a part of its own, which `parsers.ts` loads when it is needed.
import MarkdownIt from "markdown-it";

export * as yaml from "yaml";
export const markdown = new MarkdownIt("commonmark");
