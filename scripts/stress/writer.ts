// One writer of the stress run. Each write is one change: a new concept, and a line in a list that all writers share.
import { writeSync } from "node:fs";
import { type Disk, realDisk } from "@librarian/base/disk";
import { ConflictError, KnowledgeBase } from "@librarian/bundle";

const [root = "", name = "", count = "0"] = process.argv.slice(2);
// Left alone, nearly every kill lands in an fsync. A pause before each rename lets kills fall between the files too.
const pausing: Disk = {
  ...realDisk,
  rename(from, to) {
    Bun.sleepSync(3);
    realDisk.rename(from, to);
  },
};
const kb = new KnowledgeBase({ root, disk: count === "Infinity" ? pausing : realDisk });

for (let written = 0; written < Number(count); ) {
  const id = `${name}n${written}`;
  const list = `/lists/${written % 3}.md`;
  const before = kb.readFile(list);
  const edits = [
    { path: `/facts/${written % 7}/${id}.md`, before: null, after: Buffer.from(`---\ntype: Fact\n---\n\n${id}\n`) },
    {
      path: list,
      before,
      after: Buffer.concat([before ?? Buffer.from("---\ntype: List\n---\n\n"), Buffer.from(`- ${id}\n`)]),
    },
  ];
  try {
    await kb.commit({ actor: "process:stress", summary: `wrote ${id}`, edits });
    writeSync(1, `${id}\n`);
    written++;
  } catch (error) {
    if (!(error instanceof ConflictError)) throw error;
  }
}
await kb.close();
