import { expect, test } from "bun:test";
import { note } from "../bundle.fixture.ts";
import { checkRepository } from "./check.ts";
import { checkoutOf } from "./team.fixture.ts";

const places = ({ findings }) => findings.map(({ file, line, severity }) => `${file}:${line} ${severity}`);

test("each fault is named by file and line, and a doc needs no type", () => {
  const token = `ghp_${"q7Zx".repeat(9)}`;
  const report = checkRepository(
    checkoutOf({
      "memory/a/link.md": "---\ntype: Fact\n---\n[Fine](../../docs/ok.md)\n[Dead](../../docs/nope.md)\n",
      "memory/conflict.md": "---\ntype: Fact\n---\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n",
      "memory/token.md": `---\ntype: Fact\n---\n\n${token}\n`,
      "memory/untyped.md": "Words.\n",
      "memory/yaml.md": "---\ntype: Fact\ntags: [a\n---\n",
      "memory/README.md": "About these notes.\n",
      "docs/ok.md": "[Site](/guide/) [Page](intro) [Index](index.md)\n",
      "docs/index.md": "---\ntitle: Docs\n---\n[Dead](gone.md)\n",
      "versioned_docs/a.md": "Fine.\n",
      "src/unread.md": token,
    }),
  );
  expect(places(report)).toEqual([
    "docs/index.md:4 error",
    "memory/a/link.md:5 error",
    "memory/conflict.md:4 error",
    "memory/token.md:5 error",
    "memory/untyped.md:1 error",
    expect.stringMatching(/^memory\/yaml.md:\d error/),
  ]);
  expect(JSON.stringify(report)).not.toContain(token);
});

test("a changed or missing source only warns, unless the check is strict", () => {
  const sources = 'sources:\n  - {resource: "repo:/Makefile", content_hash: "sha256:0"}\n  - repo:/gone.ts';
  const checkout = checkoutOf({ "memory/a.md": note("x", sources), Makefile: "all:\n" });
  const report = checkRepository(checkout);
  expect(report.ok).toBe(true);
  expect(report.findings.map(({ message }) => message).join()).toMatch(/Makefile has changed.*gone\.ts is gone/);
  expect(checkRepository(checkout, { strict: true }).ok).toBe(false);
});

test("an invalid librarian.toml is a finding", () => {
  expect(places(checkRepository(checkoutOf({ "librarian.toml": "version = 1\nbundle = 3" })))).toEqual([
    "librarian.toml:2 error",
  ]);
});

test("a glob that matches no file is a warning", () => {
  const config = 'version = 1\nbundle = "memory"\ndocs = [\n  "docs",\n  "gudies/*.md",\n  "!docs/old",\n]';
  const report = checkRepository(checkoutOf({ "librarian.toml": config, "docs/a.md": "Words.\n" }));
  expect(places(report)).toEqual(["librarian.toml:5 warning"]);
});
