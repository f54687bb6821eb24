import { once } from "node:events";
import type { AddressInfo, Server, Socket } from "node:net";

/** Listens on a free port of 127.0.0.1. */
export async function listenLocally(server: Server) {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => undefined)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  function close() {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
  return { port, url: `http://127.0.0.1:${port}`, close };
}
