import { expect, test } from "bun:test";
import { scratch } from "../../../../../test/support/scratch.ts";
import { openRoutes } from "../routes.fixture.ts";
import { keepsLineBreaks } from "./vault.ts";

test("an attachment is found by its name from any folder, the nearest first, but never in a hidden one", async () => {
  await using web = openRoutes({
    "z/Café.pdf": "far",
    "notes/files/café.pdf": "near",
    ".trash/old.pdf": "deleted",
    "keys.pem": "secret",
  });
  const textOf = async (query) => (await web.request(`/api/attachment?${query}`)).text();
  expect(await textOf("path=café.pdf&from=/notes/a.md")).toBe("near");
  expect(await textOf("path=café.pdf&from=/other/a.md")).toBe("far");
  expect(await textOf("path=files/café.pdf&from=/other/a.md")).toBe("near");
  expect((await web.get("/attachment?path=old.pdf")).status).toBe(404);
  expect((await web.get("/attachment?path=keys.pem")).status).toBe(400);
});

test("single line breaks are kept in a vault and its folders, unless it asks for strict ones", async () => {
  expect(await keepsLineBreaks(scratch())).toBe(false);
  expect(await keepsLineBreaks(`${scratch({ ".obsidian/workspace.json": "{}" })}/memory`)).toBe(true);
  expect(await keepsLineBreaks(scratch({ ".obsidian/app.json": '{"strictLineBreaks": true}' }))).toBe(false);
});
