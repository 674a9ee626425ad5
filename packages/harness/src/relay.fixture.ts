// Stands in for the librarian-okf relay. A file beside the socket makes it slow (`delay`) or broken (`broken`).
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";

const beside = (name) => join(dirname(process.env.LIBRARIAN_RUN), name);
if (existsSync(beside("delay"))) await Bun.sleep(Number(readFileSync(beside("delay"), "utf8")));
if (existsSync(beside("broken"))) process.exit(1);

const socket = connect(process.env.LIBRARIAN_RUN);
socket.write(`${JSON.stringify({ hello: { env: process.env, cwd: process.cwd() } })}\n`);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("close", () => process.exit(0)).on("error", () => process.exit(1));
