import type { Command } from "commander";
import { badInput, examples } from "sagamesh/cli";
import type { NamedServers } from "../../deploy/local/mesh-servers.js";
import { contexts } from "../contexts.js";
import type { RunningShop } from "../embedded.js";
import { newSecret } from "../secret.js";
import { withServers } from "./mesh.js";
import { type RemoteOptions, usingShop, withRemote } from "./remote.js";

interface DemoOptions extends RemoteOptions, NamedServers {
  readonly mesh?: boolean;
  readonly jaegerLink?: string;
  readonly web?: string;
}

const notes =
  "It starts a shop of its own, unless --service or --basket, --ordering and --inventory name one.";

/** A shop that lasts as long as the demo. */
async function startOwnShop(
  options: DemoOptions,
  secret: string,
): Promise<RunningShop & { jaeger?: string }> {
  if (!options.mesh) return (await import("../embedded.js")).startEmbeddedShop({ secret });
  const { startMesh } = await import("../../deploy/local/mesh.js");
  const { urls, servers, stop } = await startMesh({ secret, named: options, throwaway: true });
  return { urls, jaeger: servers.jaegerUrl, stop };
}

async function demo(options: DemoOptions, command: Command): Promise<void> {
  const remote =
    command.getOptionValueSource("service") === "cli" || contexts.some((context) => options[context]);
  if (options.mesh && remote) throw badInput("--mesh starts its own services: leave out their addresses");
  if (!options.mesh && (options.postgres || options.redis || options.kafka || options.otlp))
    throw badInput("--postgres, --redis, --kafka and --otlp go with --mesh");
  if (options.web && !remote) throw badInput("--web goes with the addresses of a shop that is running");
  const { showFlows } = await import("./show-flows.js");
  // A mesh that this command started is gone before anyone could follow a link.
  const link = options.jaegerLink ?? (options.mesh && !options.otlp ? undefined : options.jaeger);
  if (remote) return usingShop(options, contexts, (shop) => showFlows(shop, { ...options, link }));

  const { connectShop } = await import("../shop.js");
  const secret = newSecret();
  const { urls, jaeger = options.jaeger, stop } = await startOwnShop(options, secret);
  try {
    const shop = await connectShop({ urls, identity: { secret } });
    await showFlows(shop, { ...options, jaeger, link }).finally(shop.close);
  } finally {
    await stop();
  }
}

export function addDemo(program: Command): void {
  const command = program
    .command("demo")
    .description("run the shop's flows in a tenant of their own, show each one's hops, and audit the result")
    .option("--mesh", "start real servers for it, instead of the embedded shop")
    .option("--jaeger-link <url>", "where a browser reaches Jaeger, if not at --jaeger")
    .option("--web <url>", "also load the pages of this storefront");
  withRemote(withServers(command), contexts)
    .addHelpText("after", examples(["demo", "demo --mesh --json"], notes))
    .action(demo);
}
