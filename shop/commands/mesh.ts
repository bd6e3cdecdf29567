import { join } from "node:path";
import type { Command } from "commander";
import { developmentSecret, examples, noteAddresses, report, withData } from "sagamesh/cli";
import type { MeshServers, NamedServers } from "../../deploy/local/mesh-servers.js";
import { portsFrom, webPortFrom } from "../contexts.js";
import { describeUrls, nextSteps } from "./announcement.js";
import { interrupted } from "./interrupted.js";
import { withPort } from "./options.js";

/** The options that name servers to use instead of local ones. */
export function withServers(command: Command): Command {
  return command
    .option("--postgres <url>", "use this PostgreSQL server; the user must be allowed to create databases")
    .option("--redis <url>", "use this Redis server")
    .option("--kafka <host:port,...>", "use these Kafka brokers")
    .option("--otlp <url>", "send traces to this OTLP/HTTP endpoint")
    .option("--jaeger <url>", "the query API of the Jaeger that gets the traces");
}

interface MeshOptions extends NamedServers {
  readonly data: string;
  readonly port: number;
  readonly json?: boolean;
}

function describeJaeger({ jaegerUrl, local }: MeshServers): string[] {
  if (!jaegerUrl) return [];
  const line = `  jaeger     ${jaegerUrl}`;
  const noPage =
    "This Jaeger was built from source, so it has the query API but no page. Put the official one on the PATH for that.";
  return local.jaeger?.hasPage === false ? [line, noPage] : [line];
}

async function runMesh({ data, port, json, ...named }: MeshOptions): Promise<void> {
  const { startMesh } = await import("../../deploy/local/mesh.js");
  const folder = join(data, "mesh");
  const secret = developmentSecret(data);
  const mesh = await startMesh({ folder, named, secret, ports: portsFrom(port), webPort: webPortFrom(port) });
  const { urls, servers } = mesh;
  const web = `http://${mesh.web?.url}`;
  const stopping = interrupted();
  const forgetAddresses = noteAddresses(data, Object.values(urls));
  const lines = [
    `The mesh is running, with its data and logs in ${folder}:`,
    ...describeUrls(urls),
    ...describeJaeger(servers),
    ...(await nextSteps(web, secret)),
  ];
  report({ json }, { lines, json: { urls, web, jaeger: servers.jaegerUrl } });
  await stopping;
  forgetAddresses();
  await mesh.stop();
}

export function addMesh(program: Command): void {
  withServers(withPort(withData(program.command("mesh"))))
    .description("run PostgreSQL, Redis, Kafka, Jaeger and the services as local processes, until Ctrl-C")
    .addHelpText("after", examples(["mesh", "mesh --redis redis://127.0.0.1:6379"]))
    .action(runMesh);
}
