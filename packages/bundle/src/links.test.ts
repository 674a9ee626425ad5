import { expect, test } from "bun:test";
import { commitDraft, draftOf, note, open, put, textAt } from "./bundle.fixture.ts";
import { undo } from "./changes/undo.ts";

const linked = async (kb, path) => (await kb.links(path)).map(({ target, to }) => `${target} -> ${to}`);

async function move(kb, from, to) {
  const draft = draftOf(kb);
  await draft.move(from, to, "Moved");
  return commitDraft(kb, draft);
}

test("a vault's links resolve by a unique name, from the root and by an alias; an attachment is not broken", async () => {
  await using kb = open({
    "p/a.md": "[s](setup.md) [r](q/twin.md) [t](twin.md) [[CM]] [[report.docx]] [[Node.js]] [l](LICENSE) [[Missing]]",
    "q/setup.md": note("s", "aliases: [CM]"),
    "q/twin.md": "t",
    "r/twin.md": "t",
    "Node.js.md": "n",
  });
  expect(await linked(kb, "/p/a.md")).toEqual([
    "/p/q/twin.md -> /q/twin.md",
    "/p/setup.md -> /q/setup.md",
    "/p/twin.md -> null",
    "CM -> /q/setup.md",
    "Missing -> null",
    "Node.js -> /Node.js.md",
  ]);
  const draft = draftOf(kb, "/q/setup.md");
  draft.patch("/q/setup.md", { append: "[[cm]] [[slides.pptx]]" }, "s");
  expect((await draft.lint()).brokenLinks.map(({ target }) => target)).toEqual(["/p/twin.md", "Missing"]);
});

test("a link follows an alias as it comes and goes", async () => {
  await using kb = open({ "a.md": "[[CM]]", "b.md": note("b") });
  expect(await linked(kb, "/a.md")).toEqual(["CM -> null"]);
  await put(kb, { "/b.md": note("b", "aliases: [cm]") });
  expect(await linked(kb, "/a.md")).toEqual(["CM -> /b.md"]);
  await put(kb, { "/b.md": note("b") });
  expect(await linked(kb, "/a.md")).toEqual(["CM -> null"]);
});

test("a path in frontmatter counts as a link, broken or not, and a URL or a scope in words does not", async () => {
  const sources = "[{resource: gone.md}, {resource: 'https://x.example/a.md'}, {resource: all of x.md}, {resource: b}]";
  await using kb = open({ "a.md": note("a", `sources: ${sources}\nattester: {resource: b.md}`), "b.md": note("b") });
  expect(await linked(kb, "/a.md")).toEqual(["/b.md -> /b.md", "/gone.md -> null"]);
});

test("everything that names a note follows its move in its own style, and comes back with the undo", async () => {
  const naming = (relative, fromRoot) => ({
    "c/sum.md": note(
      `[x](${relative}) [y](/${fromRoot}#top)`,
      `executor:\n  resource: ${fromRoot}.md # how\nsources:\n  - resource: '${relative}.md#Set up'\n  - /${fromRoot}.md`,
    ),
    "c/index.md": `See [the steps](${relative}.md).\n`,
    "inbox/mine.md": note(`[x](${relative}.md)`),
  });
  const before = naming("../skills/run", "skills/run");
  await using kb = open({ ...before, "skills/run.md": note("run") });
  const { id } = await move(kb, "/skills/run.md", "/how/go.md");
  for (const [path, text] of Object.entries(naming("../how/go", "how/go"))) {
    expect(textAt(kb, `/${path}`)).toStartWith(text);
  }
  expect((await kb.inventory()).brokenLinks).toEqual([]);
  await undo(kb, id, "human:x");
  for (const [path, text] of Object.entries(before)) expect(textAt(kb, `/${path}`)).toStartWith(text);
});

test("a moved note's paths change only where they started from its folder", async () => {
  const text = (prefix) =>
    note(
      `![p](${prefix}p.png) ![v](files/v.png) [s](setup.md)`,
      `computation: ${prefix}q.sql\nattester: {resource: checks/a.py}`,
    );
  await using kb = open({ "c/a.md": text(""), "c/p.png": "", "c/q.sql": "", "files/v.png": "", "x/setup.md": "s" });
  await move(kb, "/c/a.md", "/d/a.md");
  expect(textAt(kb, "/d/a.md")).toBe(text("../c/"));
});

test("a source in a folder that the bundle lacks is a project's file, and no broken link", async () => {
  const sources = "sources: [docs/design.md, README.md, rules/gone.md, gone.md, /docs/gone.md]";
  await using kb = open({ "a.md": note("A", sources), "rules/kept.md": note("Kept") });
  const { brokenLinks } = await kb.inventory();
  expect(brokenLinks.map(({ target }) => target)).toEqual(["/docs/gone.md", "/gone.md", "/rules/gone.md"]);
});
