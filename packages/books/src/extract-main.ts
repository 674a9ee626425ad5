// The entry file of the process that reads one PDF: `<command> <path>`. It writes one `Report` a line to stdout.
import { messageOf, UserError } from "@librarian/base/errors";
import type { Report } from "./extract.ts";
import { readPdf } from "./pdf/read.ts";

function report(message: Report): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

const parent = process.ppid;
readPdf(process.argv[2] ?? "", (done, total) => {
  if (process.ppid !== parent) process.exit(1);
  report({ done, total });
}).then(
  (text) => report({ text }),
  (error) => {
    if (error instanceof UserError) report({ refused: error.message });
    else if (error instanceof WebAssembly.RuntimeError) report({ crashed: error.message });
    else {
      console.error(messageOf(error));
      process.exitCode = 1;
    }
  },
);
