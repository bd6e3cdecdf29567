import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { Config } from "../config/schema.js";
import { messageOf, SagameshError } from "../domain/errors.js";

function probe(url: string | undefined, isReady: () => boolean): [status: number, text: string] {
  if (url === "/livez") return [200, "alive"];
  if (url === "/readyz") return isReady() ? [200, "ready"] : [503, "not ready"];
  return [404, "try /livez, /readyz or /metrics"];
}

/**
 * `/livez` answers while the process does, so no outage restarts it. `/readyz` says whether to send it
 * traffic, and `/metrics` is for Prometheus.
 */
export async function startHealthServer(
  { host, port }: Config["health"],
  isReady: () => boolean,
  scrape: RequestListener,
): Promise<Server> {
  const server = createServer((request, response) => {
    if (request.url === "/metrics") return scrape(request, response);
    const [status, text] = probe(request.url, isReady);
    response.writeHead(status, { "content-type": "text/plain", connection: "close" }).end(`${text}\n`);
  });
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new SagameshError("INVALID_CONFIGURATION", `cannot listen on ${host}:${port}: ${messageOf(error)}`);
  });
  return server;
}
