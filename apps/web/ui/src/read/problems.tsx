import { CircleCheck, MoonStar } from "lucide-preact";
import type { Validation } from "../../../src/routes/api-types.ts";
import { Box, Button, count, Empty, Notice, Paged, pathHref } from "../kit/index.ts";

interface Finding {
  title: string;
  about: string;
  rows: { path: string; detail?: string }[];
}

/** What is wrong or unfinished, by kind. */
export function findingsOf({ problems, brokenLinks, stale, orphans, inbox, conflicts }: Validation): Finding[] {
  const plain = (paths: string[]): Finding["rows"] => paths.map((path) => ({ path }));
  return [
    {
      title: "Conflicts",
      about: "Second versions of files that changed in two places, and files with Git’s conflict markers.",
      rows: plain(conflicts),
    },
    {
      title: "Broken links",
      about: "Links to concepts that do not exist.",
      rows: brokenLinks.map(({ from, target }) => ({ path: from, detail: `links to ${target}` })),
    },
    {
      title: "Stale",
      about: "Past their date, or their sources have changed.",
      rows: stale.map(({ path, reasons }) => ({ path, detail: reasons.join("; ") })),
    },
    { title: "Inbox", about: "Captured and searchable, but not yet filed.", rows: plain(inbox) },
    { title: "Orphans", about: "No link leads in or out.", rows: plain(orphans) },
    {
      title: "Format",
      about: "These files depart from the Open Knowledge Format.",
      rows: problems.map(({ path, line, message }) => ({ path, detail: `line ${line}: ${message}` })),
    },
  ].filter(({ rows }) => rows.length > 0);
}

export function Problems({ health }: { health: Validation }) {
  const findings = findingsOf(health);
  if (findings.length === 0) {
    return (
      <Empty icon={CircleCheck} title="All is in order">
        <p>No broken links, orphans, stale concepts, unfiled notes or format problems.</p>
      </Empty>
    );
  }
  const row = ({ path, detail }: Finding["rows"][number]) => (
    <li key={path + detail}>
      <div class="grow">
        <a class="mono" href={pathHref(path)}>
          {path}
        </a>{" "}
        <span class="muted">{detail}</span>
      </div>
    </li>
  );
  return (
    <>
      <Notice
        tone="accent"
        icon={MoonStar}
        action={
          <Button small href="/dreams?new=maintain">
            Maintain
          </Button>
        }
      >
        A worker can propose repairs for you to review.
      </Notice>
      {findings.map(({ title, about, rows }) => (
        <Box
          key={title}
          title={
            <span class="row">
              {title} <span class="counter">{count(rows.length)}</span>
            </span>
          }
          actions={<span class="fine">{about}</span>}
        >
          <Paged items={rows} step={15}>
            {(shown) => <ul class="list">{shown.map(row)}</ul>}
          </Paged>
        </Box>
      ))}
    </>
  );
}
