import { UserError } from "@librarian/base/errors";
import { type Fetched, textOf } from "@librarian/net/fetch";
import { convert, type FormatCallback, type HtmlToTextOptions } from "html-to-text";

const TEXT_TYPE = /^text\/|json|xml|yaml|toml|javascript|markdown|^$/;
const CLUTTER =
  "script style noscript template svg img iframe nav footer button select [role=navigation] [aria-hidden=true]";

/** A fetched page as text to read: HTML keeps its headings, lists, tables, code and links, and loses the rest. */
export function readable(page: Fetched): string {
  const type = page.headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "";
  const text = textOf(page);
  if ((!TEXT_TYPE.test(type) && type !== "application/octet-stream") || text.includes("\0")) {
    const remedy =
      type === "application/pdf" ? "Download it and use librarian_add_book." : "Give a page of HTML or text.";
    throw new UserError(`It is ${type || "binary"}, not text. ${remedy}`);
  }
  const isHtml = type.includes("html") || (type === "" && /^\s*<(!doctype )?html/i.test(text));
  if (!isHtml) return text.trim();
  const content = (selector: string) =>
    convert(text, options(page.url, selector))
      .replace(/\n{3,}/g, "\n\n")
      .trim();
  return (/<main[\s>]/i.test(text) && content("main")) || content("body");
}

function options(base: string, selector: string): HtmlToTextOptions {
  const wrapped =
    (before: string, after: string, breaks?: number): FormatCallback =>
    (element, walk, builder) => {
      if (breaks) builder.openBlock({ leadingLineBreaks: breaks, isPre: element.name === "pre" });
      builder.addLiteral(before);
      walk(element.children, builder);
      builder.addLiteral(after);
      if (breaks) builder.closeBlock({ trailingLineBreaks: breaks });
    };
  const link: FormatCallback = (element, walk, builder) => {
    const href: string = element.attribs?.href ?? "#";
    const target = href.startsWith("#") ? null : URL.parse(href, base);
    walk(element.children, builder);
    if (target?.protocol.startsWith("http")) builder.addInline(` <${target.href}>`);
  };
  const code: FormatCallback = (element, walk, builder, format) => {
    const mark = element.parent?.name === "pre" ? "" : "`";
    wrapped(mark, mark)(element, walk, builder, format);
  };
  const levels = [1, 2, 3, 4, 5, 6];
  return {
    wordwrap: false,
    baseElements: { selectors: [selector] },
    limits: { maxDepth: 200 },
    formatters: {
      link,
      code,
      fence: wrapped("```\n", "\n```", 2),
      row: wrapped("|", "", 1),
      cell: wrapped(" ", " |"),
      spaced: (element, walk, builder) => {
        if (element.parent?.children.find(({ name }) => name === "p") !== element) builder.addInline(" ");
        walk(element.children, builder);
      },
      ...Object.fromEntries(levels.map((level) => [`h${level}`, wrapped(`${"#".repeat(level)} `, "", 2)])),
    },
    selectors: [
      ...["head", "title", ...CLUTTER.split(" ")].map((clutter) => ({ selector: clutter, format: "skip" })),
      ...levels.map((level) => ({ selector: `h${level}`, format: `h${level}` })),
      // A section that folds has its title in a button.
      ...levels.map((level) => ({ selector: `h${level} > button`, format: "inline" })),
      ...Object.entries({
        "td > p": "spaced",
        "th > p": "spaced",
        a: "link",
        code: "code",
        pre: "fence",
        tr: "row",
        td: "cell",
        th: "cell",
        dt: "block",
        dd: "block",
      }).map(([tag, format]) => ({ selector: tag, format })),
      { selector: "ul", options: { itemPrefix: "- " } },
    ],
  };
}
