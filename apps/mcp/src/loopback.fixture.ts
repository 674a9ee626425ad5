// Preloaded into a reference server, which would listen on every interface: it gets a free loopback port, and prints it.
import { Server } from "node:http";

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(`port ${this.address().port}`));
};
