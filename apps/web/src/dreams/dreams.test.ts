import { afterAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { librarian, offlineEnv } from "../../../../test/support/librarian.ts";
import { scratch, snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { importOf, startWeb } from "../service.fixture.ts";

const note = (body) => `---\ntype: Fact\n---\n${body}\n`;
const root = scratch({
  "a.md": note("A"),
  "latin.md": Buffer.from(note("café"), "latin1"),
  "logo.png": Buffer.of(0xff),
});
const env = offlineEnv(root, { DREAM_INTERVAL: "weekly", MCP_TOKEN: "agent" });
const content = () => ({ ...snapshot(root), "/log.md": "" });
const web = await startWeb(env);
afterAll(() => web.stop());

async function stage(files = { "/a.md": note(crypto.randomUUID()), [`/${crypto.randomUUID()}.md`]: note("New") }) {
  const { status, body } = await web.api("POST", "/dreams/guided", importOf(files));
  expect(status).toBe(201);
  return body.proposal;
}

const act = (id, action, ...rest) => web.api("POST", `/dreams/${id}/${action}`, ...rest);

test("a proposal is listed, and is applied and rolled back only with AUTH_TOKEN", async () => {
  const before = content();
  const proposal = await stage();
  const { id, digest } = proposal;
  expect(content()).toEqual(before);
  expect((await web.api("GET", "/dreams")).body[0]).toEqual(proposal);
  expect((await web.api("GET", "/dreams?brief=1&limit=1")).body).toMatchObject([{ id, editCount: 2 }]);
  expect((await web.api("GET", `/dreams/${id}?offset=1`)).body).toMatchObject({
    edits: [proposal.edits[1]],
    stale: [],
  });
  expect((await librarian(["status"], { env })).stdout).toContain(id);

  for (const action of ["approve", "reject", "rollback", "edit", "revise"]) {
    for (const token of [null, "agent"]) expect((await act(id, action, undefined, token)).status).toBe(401);
  }
  expect((await act(id, "rollback")).status).toBe(409);
  expect(await act(id, "approve", { digest })).toMatchObject({ status: 200, body: { status: "applied" } });
  for (const { path, after } of proposal.edits) expect(snapshot(root)[path]).toBe(after);
  expect((await act(id, "approve")).status).toBe(409);
  expect(await act(id, "rollback")).toMatchObject({ status: 200, body: { status: "rolled_back" } });
  expect(content()).toEqual(before);
});

test("`paths` applies a part of a large import, whose texts the routes send, while another proposal waits", async () => {
  const long = note("é".repeat(600_000));
  const first = await stage({ "/long.md": long, "/short.md": note("Short") });
  const second = await stage();
  expect(first.edits[0]).toMatchObject({ group: "/long.md", after: long });
  expect((await web.api("GET", "/dreams/status")).body.pendingIds).toEqual([second.id, first.id]);
  expect((await librarian(["status"], { env })).stdout).toContain(first.id);
  expect((await act(first.id, "approve", { paths: ["/other.md"] })).status).toBe(400);
  const { body } = await act(first.id, "approve", { digest: first.digest, paths: ["/long.md"] });
  expect(body).toMatchObject({ status: "applied", edits: [{ applied: long }] });
  expect(content()).not.toHaveProperty(["/short.md"]);
  expect((await act(body.restId, "reject")).body.paths).toEqual(["/short.md"]);
  await act(second.id, "reject");
  expect((await act(first.id, "rollback")).body.status).toBe("rolled_back");
});

test("of an approval and a rejection sent together, one wins", async () => {
  const { id } = await stage();
  const replies = await Promise.all([act(id, "reject"), act(id, "approve")]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
});

test("a tampered proposal fails, a conflict is final, and a later change blocks a rollback", async () => {
  const before = content();
  const tampered = await stage();
  const file = `${root}/.librarian/dream-proposals/${tampered.id}.json`;
  writeFileSync(file, readFileSync(file, "utf8").replace("New", "Evil"));
  expect(await act(tampered.id, "approve")).toMatchObject({
    status: 409,
    body: { error: expect.stringContaining("altered") },
  });
  expect(content()).toEqual(before);

  const overtaken = await stage();
  writeFiles(root, { "a.md": note("Mine") });
  expect((await web.api("GET", `/dreams/${overtaken.id}`)).body.stale).toEqual(["/a.md"]);
  expect((await act(overtaken.id, "approve")).status).toBe(409);
  expect(content()).toEqual({ ...before, "/a.md": note("Mine") });

  const applied = await stage();
  await act(applied.id, "approve");
  writeFiles(root, { "a.md": note("Later") });
  expect((await act(applied.id, "rollback")).body.error).toContain("/a.md changed");
  const statuses = (await web.api("GET", "/dreams?limit=3")).body.map(({ status }) => status);
  expect(statuses).toEqual(["applied", "conflicted", "failed"]);
});

test("an export, over HTTP or from the command, comes back byte for byte", async () => {
  const response = await fetch(`${web.url}/api/bundle/export`, { headers: { authorization: "Bearer person-token" } });
  const exported = await response.text();
  const stamp = /"exportedAt":"[^"]+"/;
  expect((await librarian(["export"], { env })).stdout.replace(stamp, "")).toBe(exported.replace(stamp, ""));
  const before = content();
  writeFiles(root, { "latin.md": "garbled", "logo.png": "garbled", "extra.md": "extra" });
  const { body } = await web.api(
    "POST",
    "/dreams/guided",
    `{"mode":"import","strategy":"replace","bundle":${exported}}`,
  );
  await act(body.proposal.id, "approve");
  expect({ ...content(), "/index.md": "" }).toEqual({ ...before, "/index.md": "" });
});

test("the import command only stages, and names the proposal that is in its way", async () => {
  const before = content();
  const file = `${scratch()}/out.json`;
  await librarian(["export", file], { env: offlineEnv(scratch({ "other.md": note("Other") })) });
  const { proposal } = (await librarian(["import", file, "--json"], { env })).json();
  expect(proposal.paths).toEqual(["/other.md"]);
  expect(await librarian(["import", file], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(proposal.id),
  });
  expect((await act(proposal.id, "reject")).body.status).toBe("rejected");
  expect(content()).toEqual(before);
});

test.each([
  ["not json", "not JSON"],
  ["", "not JSON"],
  [{ mode: "dance" }, "mode"],
  [{ mode: "add" }, "content"],
  [{ mode: "add", content: "x".repeat(250_001) }, "250,000"],
  [{ mode: "import", bundle: {} }, "librarian.bundle.v1"],
  [importOf({ "/../x.md": "" }), ".."],
])("a bad request is a 400 that says why (%#)", async (body, cause) => {
  expect(await web.api("POST", "/dreams/guided", body)).toEqual({
    status: 400,
    body: { error: expect.stringContaining(cause) },
  });
});

test("an unknown strategy merges, and an unknown proposal is a 404", async () => {
  const { body } = await web.api("POST", "/dreams/guided?brief=1", importOf({ "/z.md": note("Z") }, "REPLACE"));
  expect(body.proposal.editCount).toBe(1);
  await act(body.proposal.id, "reject");
  expect((await web.api("GET", "/dreams/nope")).status).toBe(404);
  expect((await act("..%2Fformat", "approve")).status).toBe(404);
});

test("status reports a bad interval, and a dream without a harness says so", async () => {
  expect((await web.api("POST", "/dreams/propose")).body.reason).toContain("No harness");
  expect((await web.api("GET", "/dreams/status")).body).toMatchObject({
    enabled: false,
    running: false,
    configurationError: expect.stringContaining("DREAM_INTERVAL=weekly"),
    lastRun: { trigger: "manual", ran: false, editCount: 0 },
  });
});
