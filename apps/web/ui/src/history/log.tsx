import "./history.css";
import { ScrollText } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { LogLine } from "../../../src/routes/api-types.ts";
import { day, Empty, Loaded, Markdown, More, useApi, withQuery } from "../kit/index.ts";

const STEP = 100;

/** The entries of `log.md`, by day. `whenEmpty` is what to offer while there are none. */
export function Log({ whenEmpty }: { whenEmpty: ComponentChildren }) {
  const [limit, setLimit] = useState(STEP);
  const query = useApi<LogLine[]>(withQuery("/api/log", { limit }), { keep: true });
  return (
    <Loaded query={query}>
      {(entries) =>
        entries.length === 0 ? (
          <Empty icon={ScrollText} title="The log is empty">
            <p>
              Every change to the memory adds a line to <code>log.md</code>.
            </p>
            {whenEmpty}
          </Empty>
        ) : (
          <div>
            {[...Map.groupBy(entries, ({ date }) => date)].map(([date, lines]) => (
              <section key={date} class="log-day">
                <h2>{day(date)}</h2>
                <ul>
                  {lines.map(({ text }, at) => (
                    <li key={at}>
                      <Markdown inline text={text} from="/log.md" />
                    </li>
                  ))}
                </ul>
              </section>
            ))}
            {entries.length >= limit && <More onClick={() => setLimit(limit + STEP)}>Show older entries</More>}
          </div>
        )
      }
    </Loaded>
  );
}
