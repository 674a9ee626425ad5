import { expect, test } from "bun:test";
import { capabilitiesWith } from "../catalog.fixture.ts";
import { selectCapabilities, serializeSnapshot } from "./index.ts";
import { SnapshotFinder } from "./snapshot-finder.ts";

function select(text, folders) {
  const { catalog } = capabilitiesWith({ "capabilities/local/a/SKILL.md": text });
  return selectCapabilities(catalog, { folders }).capabilities;
}

test.each([
  ["/home/me", "cd /home/me && cat file:///home/me/a", "cd ~ && cat file://~/a"],
  ["/home/me", 'cc -I/home/me/include "a\\n/home/me"', 'cc -I~/include "a\\n~"'],
  ["/home/me", "PATH=/bin:/home/me/bin", "PATH=/bin:~/bin"],
  ["/home/me", "/home/media https://example.com/home/me", "/home/media https://example.com/home/me"],
  ["/Users/A (B)", "/Users/A (B)/x", "~/x"],
  ["/root", "<root></root>", "<root></root>"],
])("with a home of %s, %s is stored as %s", (home, text, stored) => {
  const [{ description, files }] = select(text, { [home]: "~" });
  expect(files[0].content).toBe(stored);
  expect(description).toBe(stored);
});

test("a snapshot of another version is refused, with the remedy", () => {
  const snapshot = JSON.parse(serializeSnapshot(select("Draw charts.", {})));
  expect(() => new SnapshotFinder(JSON.stringify({ ...snapshot, version: 2 }))).toThrow("librarian snapshot");
});
