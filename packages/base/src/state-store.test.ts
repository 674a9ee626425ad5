import { afterAll, expect, test } from "bun:test";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { StateStore } from "./state-store.ts";

const home = fs.mkdtempSync(join(tmpdir(), "state-store-"));
afterAll(() => fs.rmSync(home, { recursive: true }));
const counter = (name, more) => new StateStore(home, { name, version: 1, schema: z.number(), empty: 0, ...more });

test("processes that update at once lose nothing", async () => {
  const program = `import { z } from "zod"; import { StateStore } from "./state-store.ts";
    const store = new StateStore(process.argv[1], { name: "spent", version: 1, schema: z.number(), empty: 0 });
    for (let i = 0; i < 10; i++) await store.update((n) => n + 1);`;
  const start = () => Bun.spawn([process.execPath, "-e", program, home], { cwd: import.meta.dir }).exited;
  expect(await Promise.all([start(), start(), start()])).toEqual([0, 0, 0]);
  expect(counter("spent").read()).toBe(30);
  expect(fs.statSync(counter("spent").file).mode & 0o777).toBe(0o600);
});

test("an earlier version is upgraded, and a later or damaged one is refused and kept", async () => {
  const first = counter("kind");
  await first.update(() => 7);
  const second = counter("kind", { version: 2, schema: z.array(z.number()), empty: [], upgrade: (n) => [n] });
  expect(await second.update((list) => [...list, 8])).toEqual([7, 8]);
  await expect(first.update(() => 0)).rejects.toThrow("later Librarian");
  fs.writeFileSync(first.file, "{");
  await expect(first.update(() => 0)).rejects.toThrow("is damaged");
  expect(fs.readFileSync(first.file, "utf8")).toBe("{");
});
