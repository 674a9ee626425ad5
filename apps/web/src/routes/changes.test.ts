import { expect, test } from "bun:test";
import { openRoutes } from "./routes.fixture.ts";

const NOTE = "---\ntype: Fact\n---\nOne.\n";

async function edit(web, from, to) {
  const { path, hash, raw } = (await web.get("/concept?path=/a.md")).body;
  return (await web.post("/concept", { path, hash, raw: raw.replace(from, to) })).body;
}

test("an edit shows in history with its diff, and is undone once nothing later stands in the way", async () => {
  await using web = openRoutes({ "a.md": NOTE });
  const [first, second] = [await edit(web, "One", "Two"), await edit(web, "Two", "Three")];
  expect((await web.get(`/change?id=${first.id}`)).body).toMatchObject({
    actor: "human:you",
    edits: [{ before: NOTE, after: expect.stringContaining("Two.") }],
    movedOn: ["/a.md"],
  });
  expect((await web.post("/undo", { id: first.id })).status).toBe(409);

  const undone = [(await web.post("/undo", { id: second.id })).body, (await web.post("/undo", { id: first.id })).body];
  expect(web.kb.read("/a.md").text).toBe(NOTE);
  const undoneBy = async () => (await web.get("/history?path=/a.md")).body.slice(-2).map((entry) => entry.undoneBy);
  expect(await undoneBy()).toEqual(undone.map(({ id }) => id));
  await web.post("/undo", { id: undone[1].id });
  expect(await undoneBy()).toEqual([undone[0].id, undefined]);
});

test("writing needs the token and the version that was read", async () => {
  await using web = openRoutes({ "a.md": NOTE });
  const { path, hash } = (await web.get("/concept?path=/a.md")).body;
  for (const route of ["/concept", "/verify", "/undo", "/chat"]) {
    expect((await web.post(route, { path, hash, raw: "Two." }, {})).status).toBe(401);
  }
  expect((await web.post("/concept", { path, hash: "0", raw: "Two." })).status).toBe(409);
  expect((await web.post("/verify", { path })).status).toBe(400);
  expect(web.kb.read(path).text).toBe(NOTE);
  expect((await web.post("/verify", { path, hash })).status).toBe(200);
  expect(web.kb.read(path).trust).toBe("human-reviewed");
});

test("the config says who is signed in, and never holds the token", async () => {
  await using web = openRoutes();
  expect((await web.get("/config", {})).status).toBe(401);
  const { body } = await web.get("/config");
  expect(body).toMatchObject({ signedIn: true, authConfigured: true, backend: "none" });
  expect(Object.values(body)).not.toContain("token");
});

test("chat says what is wrong with a request, and that it has no harness", async () => {
  await using web = openRoutes();
  const say = (role, content) => web.post("/chat", { messages: [{ role, content }] });
  expect((await web.post("/chat", { messages: [] })).status).toBe(400);
  expect((await say("assistant", "Hello")).status).toBe(400);
  expect((await say("user", " ")).status).toBe(400);
  expect(await say("user", "Hello")).toEqual({ status: 502, body: { error: expect.stringContaining("No harness") } });
});
