import { expect, test } from "bun:test";
import { Draft } from "@librarian/bundle";
import { note, open } from "../../../bundle/src/bundle.fixture.ts";
import { citationsIn } from "./citations.ts";

test.each([
  ["Tuesdays (/a.md).", { cited: ["/a.md"] }],
  ["See [it](/f/two%20words%20%281%29.md) and /f/two words (1).md", { cited: ["/f/two words (1).md"] }],
  ["See a.md#part", { cited: ["/a.md"] }],
  ["(/f/a.md) and (/hidden.md)", { missing: ["/f/a.md"], unseen: ["/hidden.md"] }],
  ["Edit /docs/setup.md or README.md (/a.md); https://example.com/x.md", { cited: ["/a.md"] }],
  ["(/a.md) links to [gone](/gone.md)", { cited: ["/a.md"], missing: ["/gone.md"] }],
])("%j", async (reply, expected) => {
  await using kb = open({
    "a.md": note("Edit /docs/setup.md. [g](/gone.md)"),
    "f/two words (1).md": note("b"),
    "hidden.md": note("c"),
  });
  const draft = new Draft(kb, { access: "read" });
  draft.seen.add("/a.md").add("/f/two words (1).md");
  expect(citationsIn(reply, draft)).toEqual({ cited: [], unseen: [], missing: [], ...expected });
});
