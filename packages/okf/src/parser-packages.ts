// The build makes this module a part of its own, which `parsers.ts` loads when it is needed.
import MarkdownIt from "markdown-it";
import * as yaml from "yaml";

export const loadedParsers = { yaml, markdown: new MarkdownIt("commonmark") };
