// The `librarian-okf` process that a worker's harness launches. It only joins stdio to the socket of its run:
// it opens no bundle and reads no settings, so it can reach nothing but that run's draft.
import { connect } from "node:net";

function fail(reason: string): never {
  console.error(`librarian-okf: ${reason} It serves one run at a time and is started by Librarian's own workers.`);
  process.exit(1);
}

const socket = process.env.LIBRARIAN_RUN;
// Hermes passes the literal `${LIBRARIAN_RUN}` when the variable is not set.
if (!socket?.startsWith("/")) fail("LIBRARIAN_RUN does not name a socket.");

const run = connect(socket);
run.on("error", () => fail("The run is over."));
run.on("close", () => process.stdout.write("", () => process.exit(0)));
process.stdin.on("end", () => process.exit(0));
process.stdout.on("error", () => process.exit(0));
process.stdin.pipe(run);
run.pipe(process.stdout, { end: false });
