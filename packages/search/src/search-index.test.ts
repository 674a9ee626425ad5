import { describe, expect, test } from "bun:test";
import { ids, indexOf, note } from "./documents.fixture.ts";

describe("what is found", () => {
  test.each([
    ["Quarterly revenue grew", "revenue?"],
    ["We don’t deploy on Fridays", "don't"],
    ["Written in C++", "C++"],
    ["Written in C#", "c#"],
    ["Then count++ runs", "count"],
    ["Maria’s report", "maria"],
    ["Full—width ，punctuation", "width"],
    ["The ratio a:b", "a:b"],
    ["Never use find on the root", "DO NOT USE FIND /"],
    ["An unclosed quote", '"unclosed quote'],
    ["A star is near", "NEAR(star* ^title:"],
    ["暗号の鍵長を推定する", "鍵長"],
    ["暗号の鍵長を推定する", "鍵"],
    ["서울에서 만나요", "서울"],
    ["ฉันชอบกินข้าว", "ข้าว"],
    ["Call getUserById first", "user id"],
    ["Call getUserById first", "getuserbyid"],
    ["Call get_user_by_id first", "getUserById"],
    ["The HTTPServer class", "http server"],
    ["Meet at the café", "cafe"],
    ["Meet at the cafe\u0301", "CAFÉ"],
    ["Die Straße in Łódź", "strasse lodz"],
    ["Резервная КОПИЯ", "копия"],
    ["A ﬁle in ＡＳＣＩＩ", "file"],
    ["It was deployed twice", "deploying"],
    ["We bought two licences", "buy"],
    ["Remove the old branch", "deleting"],
    ["The k8s cluster", "Kubernetes"],
    ["To be or not to be", "to be"],
  ])("%p by %p", async (text, query) => {
    expect(await ids(indexOf([note("other", "Plain C, nothing else"), note("it", text)]), query)).toEqual(["it"]);
  });

  test.each(["", " ", "?!", '"', "*", "\0", "\ud800"])("nothing by %p", async (query) => {
    expect(await ids(indexOf([note("a", "text")]), query)).toEqual([]);
  });

  test("a document with no text, by its title, description or tags", async () => {
    const index = indexOf([{ id: "a", title: "Otter", description: "River", tags: ["mammal"], passages: [] }]);
    for (const query of ["otter", "river", "mammal"]) expect(await ids(index, query)).toEqual(["a"]);
  });

  test("a link by its label and by a web address, but not by the path of another note", async () => {
    const index = indexOf([
      note("a", "[Otter](/birds/heron.md#nest), [top](#lake), [site](https://river.example/a.md)"),
    ]);
    expect([await ids(index, "otter"), await ids(index, "river")]).toEqual([["a"], ["a"]]);
    expect(await ids(index, "birds heron nest lake")).toEqual([]);
  });

  test("only the latest text of a document, and nothing of a removed one", async () => {
    const index = indexOf([note("a", "otter"), note("b", "otter"), note("a", "heron")]);
    index.remove("b");
    index.remove("never there");
    expect(await ids(index, "otter")).toEqual([]);
    expect(await ids(index, "heron")).toEqual(["a"]);
  });
});

describe("filters", () => {
  test("apply before ranking", async () => {
    const strong = Array.from({ length: 500 }, (_, n) => note(`s${n}`, "cache cache cache", { labels: ["in:a"] }));
    const index = indexOf([...strong, note("weak", `cache ${"filler ".repeat(90)}`, { labels: ["in:b"] })]);
    expect(await ids(index, "cache", { filter: { all: ["in:b"] } })).toEqual(["weak"]);
  });

  test.each([
    [{ all: ["x", "y"] }, ["xy"]],
    [{ any: ["x", "y"] }, ["x", "xy", "y"]],
    [{ none: ["x"] }, ["bare", "y"]],
    [{ all: ["x"], exclude: ["xy"] }, ["x"]],
    [{ all: ["unknown"] }, []],
    [{ all: [], any: [], none: [], exclude: [] }, ["bare", "x", "xy", "y"]],
  ])("%j", async (filter, expected) => {
    const labelled = ["y", "xy", "x"].map((id) => note(id, "otter", { labels: [...id] }));
    expect(await ids(indexOf([...labelled, note("bare", "otter")]), "otter", { filter })).toEqual(expected);
  });
});

describe("ranking", () => {
  test.each([
    ["a rare word beats a common one", { a: "otter x", b: "heron x", c: "otter y" }, "otter heron", "b"],
    ["a repeated word beats a single one", { a: "otter x y", b: "otter otter y" }, "otter", "b"],
    ["a short passage beats a long one", { a: "otter x y z", b: "otter x" }, "otter", "b"],
    ["a word that the query repeats counts more", { a: "otter", b: "heron" }, "otter heron heron", "b"],
    [
      "a word beats another for it, however often",
      { a: "delete delete remove delete", b: "erase x y z" },
      "erase",
      "b",
    ],
    ["function words do not decide", { a: "what is the x", b: "otter x y z" }, "what is the otter", "b"],
  ])("%s", async (_, texts, query, first) => {
    const index = indexOf(Object.entries(texts).map(([id, text]) => note(id, text)));
    expect((await ids(index, query))[0]).toBe(first);
  });

  test("a long passage with a word beats a short one with its synonym", async () => {
    const long = note("word", `Your badge photo is taken at the desk. ${"More is said here. ".repeat(20)}`);
    const usual = ["a", "b", "c", "d"].map((id) => note(id, "Other things are said here. ".repeat(4)));
    const index = indexOf([...usual, long, note("synonym", "Prune images", { title: "Docker images" })]);
    expect(await ids(index, "photo")).toEqual(["word", "synonym"]);
  });

  test("a title beats a mention", async () => {
    const index = indexOf([note("a", "otter", { title: "heron" }), note("b", "heron", { title: "otter" })]);
    expect(await ids(index, "otter")).toEqual(["b", "a"]);
  });

  test("the document that a question names beats one that only repeats the name", async () => {
    const index = indexOf([
      note("list", "gross margin, gross margin by month, gross margin by region", { title: "Margin reports" }),
      note("subject", "Revenue less the cost of goods sold", { title: "Gross margin" }),
    ]);
    expect(await ids(index, "how is gross margin defined?")).toEqual(["subject", "list"]);
  });

  test("a query's words in a row can be made to beat them apart", async () => {
    const index = indexOf([note("apart", "reset x peer"), note("row", "Reset by\npeer, x y")]);
    expect(await ids(index, "reset by peer")).toEqual(["apart", "row"]);
    expect(await ids(index, "reset by peer", { favourPhrase: true })).toEqual(["row", "apart"]);
  });

  test("weights and boosts multiply the score", async () => {
    const index = indexOf([
      note("a", "otter", { weight: 0.5 }),
      note("b", "otter"),
      note("c", "otter", { labels: ["p"] }),
    ]);
    expect(await ids(index, "otter")).toEqual(["b", "c", "a"]);
    expect(await ids(index, "otter", { boost: [{ label: "p", factor: 1.2 }] })).toEqual(["c", "b", "a"]);
  });

  test("a document gives as many passages as asked, each under its own heading", async () => {
    const passages = ["One", "One", "Two", "Three"].map((heading, offset) => ({ heading, text: "otter", offset }));
    const index = indexOf([{ id: "a", title: "", passages }]);
    const headings = async (perDocument) =>
      (await index.search({ text: "otter", limit: 10, perDocument })).hits.map((hit) => hit.heading);
    expect(await headings(undefined)).toEqual(["One"]);
    expect(await headings(2)).toEqual(["One", "Two"]);
    expect(await headings(Infinity)).toEqual(["One", "Two", "Three"]);
  });
});

describe("a half-typed word", () => {
  const texts = ["deployment", "deploys", "depot", "agreed", "configuration", "Résumé"];
  const index = indexOf(texts.map((text) => note(text, text)));

  test.each([
    ["dep", ["deployment", "deploys"]],
    ["deployme", ["deployment", "deploys"]],
    ["AGR", ["agreed"]],
    ["configurat", ["configuration"]],
    ["rés", ["Résumé"]],
    ["xyz", []],
    ["d", []],
    ['"', []],
  ])("%p is completed to the commonest word that it may become", async (typed, found) => {
    expect(await ids(index, index.complete(typed, 1).join(" "))).toEqual(found);
  });
});
