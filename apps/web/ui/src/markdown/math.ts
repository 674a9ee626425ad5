import { messageOf } from "@librarian/base/errors";
import { fault } from "./fault.ts";

/** Where the build has put KaTeX's own files. */
declare const KATEX_FOLDER: string;

/** No rule or space in a formula is larger than this, so that none can cover the page. */
const MAX_SIZE_EM = 30;

let styleSheet: Promise<unknown> | undefined;

/** Typesets formulas in place of their source. What one of them defines holds for those after it. */
export async function typeset(formulas: Element[]): Promise<void> {
  const loading = loadKatex(formulas.some(({ textContent }) => /\\(?:ce|pu)\b/.test(textContent)));
  const options = { macros: {}, globalGroup: true, strict: false, maxSize: MAX_SIZE_EM, errorColor: "var(--bad)" };
  for (const source of formulas) {
    const displayMode = source.matches(".displayed, .language-math");
    const formula = Object.assign(document.createElement("span"), { className: "formula" });
    if (displayMode) formula.tabIndex = 0;
    try {
      const katex = await loading;
      katex.render(withRedefinitions(source.textContent), formula, { ...options, displayMode });
      (source.closest("pre") ?? source).replaceWith(formula);
    } catch (error) {
      // The rest of KaTeX's message repeats the source.
      const cause = messageOf(error).replace(/^KaTeX parse error: | at (?:position \d+|end of input): .*/gs, "");
      source.after(fault(`This formula cannot be typeset: ${cause}`));
    }
  }
}

/** Notes often define `\R` and its like, which KaTeX has already and would refuse to define anew. */
function withRedefinitions(tex: string): string {
  return tex.replace(/\\newcommand\s*(\{\\[a-z]+\}|\\[a-z]+)/gi, "\\providecommand$1{}\\renewcommand$1");
}

async function loadKatex(withChemistry: boolean): Promise<typeof import("katex").default> {
  styleSheet ??= new Promise((done) => {
    const link = { rel: "stylesheet", href: `${KATEX_FOLDER}/katex.min.css`, onload: done, onerror: done };
    document.head.append(Object.assign(document.createElement("link"), link));
  });
  const { default: katex } = await import(`${KATEX_FOLDER}/katex.mjs`);
  if (withChemistry) await import(`${KATEX_FOLDER}/contrib/mhchem.mjs`);
  await styleSheet;
  return katex;
}
