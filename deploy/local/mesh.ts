import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Context, contexts, type PerContext, perContext } from "../../shop/contexts.js";
import { newSecret } from "../../shop/secret.js";
import { type MeshServers, meshServers, type NamedServers } from "./mesh-servers.js";
import { freePort, launch, type Server } from "./servers/index.js";
import { loopback } from "./servers/ports.js";
import { dropDatabase } from "./servers/postgres.js";

export interface MeshOptions {
  /** Signs and verifies tokens. */
  readonly secret: string;
  /** Keeps the data and the logs. The default is a temporary folder, which `stop` removes. */
  readonly folder?: string;
  readonly named?: NamedServers;
  /**
   * Takes databases and topics with new names, and drops the databases at `stop`. Under the usual names it would
   * take over the work of any other mesh on the named servers, and that work would end with it.
   */
  readonly throwaway?: boolean;
  /** The public port of each service's first replica. The default is free ports. */
  readonly ports?: PerContext<number>;
  /** Also starts the storefront, with the sample catalog, on this port. 0 takes a free one. */
  readonly webPort?: number;
  readonly replicas?: number;
  /** Further variables for the services. */
  readonly env?: NodeJS.ProcessEnv;
  /** Further variables for one replica, given those that it has so far. */
  ownEnv?(context: Context, index: number, env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv>;
}

export interface Replica extends Server {
  readonly url: string;
  readonly healthUrl: string;
  readonly logFile: string;
}

export interface Mesh {
  /** The public ports of the first replicas. */
  readonly urls: PerContext<string>;
  readonly replicas: PerContext<readonly Replica[]>;
  readonly web: Replica | undefined;
  readonly servers: MeshServers;
  readonly folder: string;
  stop(): Promise<void>;
}

/** After a quiet half minute V8 would drop its compiled code, and the next burst would be a fifth slower. */
export const stayWarmFlags: readonly string[] = ["--no-memory-reducer", "--retain-maps-for-n-gc=100"];
/** Without a container's limit, Node sizes its heap for the whole machine. docs/performance.md has the trade-off. */
const heapFlags = [
  "--min-semi-space-size=32",
  "--max-semi-space-size=32",
  "--heap-growing-percent=100",
  "--no-parallel-scavenge",
  "--no-minor-gc-task",
];
const dist = join(dirname(createRequire(import.meta.url).resolve("sagamesh/package.json")), "dist");

async function launchReplica(
  name: Context | "web",
  logFile: string,
  publicPort: number,
  env: NodeJS.ProcessEnv,
): Promise<Replica> {
  const healthPort = await freePort();
  const healthUrl = `http://${loopback}:${healthPort}`;
  const server = await launch({
    name,
    command: process.execPath,
    args: [...heapFlags, ...stayWarmFlags, join(dist, "services", name, "main.js")],
    env: { WOW_PUBLIC_PORT: `${publicPort}`, WOW_HEALTH_PORT: `${healthPort}`, ...env },
    logFile,
    ready: async () => (await fetch(`${healthUrl}/readyz`)).ok,
  });
  return Object.assign(server, { url: `${loopback}:${publicPort}`, healthUrl, logFile });
}

async function launchWeb(
  { secret, webPort }: MeshOptions,
  folder: string,
  urls: PerContext<string>,
  { jaegerUrl, local }: MeshServers,
): Promise<Replica> {
  return launchReplica("web", join(folder, "web.log"), webPort || (await freePort()), {
    WOW_AUTH_SECRET: secret,
    ...Object.fromEntries(
      contexts.map((context) => [`WOW_SERVICES_WEB_${context.toUpperCase()}_URL`, urls[context]]),
    ),
    WOW_SERVICES_WEB_SAMPLE_CATALOG: "true",
    WOW_SERVICES_WEB_JAEGER_URL: local.jaeger?.hasPage === false ? undefined : jaegerUrl,
  });
}

/** Starts the servers and the three services as processes of their own, each service with its own database. */
export async function startMesh(options: MeshOptions): Promise<Mesh> {
  const folder = options.folder ?? (await mkdtemp(join(tmpdir(), "sagamesh-")));
  const replicas = perContext((): Replica[] => []);
  const suffix = options.throwaway ? `_tmp_${randomBytes(4).toString("hex")}` : "";
  const databases = perContext((context) => `sagamesh${suffix}_${context}`);
  let servers: MeshServers | undefined;
  let web: Replica | undefined;

  async function stop(): Promise<void> {
    await web?.stop();
    await Promise.all(contexts.flatMap((context) => replicas[context].map((replica) => replica.stop())));
    await servers?.local.stop();
    if (!options.folder) await rm(folder, { recursive: true });
    if (servers && options.throwaway && options.named?.postgres)
      for (const context of contexts) await dropDatabase(options.named.postgres, databases[context]);
  }

  async function startReplicas(index: number, { database, ...at }: MeshServers): Promise<void> {
    const callSecret = newSecret();
    const orderingPort = await freePort();
    const own: PerContext<NodeJS.ProcessEnv> = {
      basket: {
        WOW_CALLS_CONTEXTS_ORDERING_URL: `${loopback}:${orderingPort}`,
        WOW_CALLS_CONTEXTS_ORDERING_SECRET: callSecret,
      },
      ordering: { WOW_INTERNAL_PORT: `${orderingPort}`, WOW_INTERNAL_CALLERS_BASKET_SECRETS: callSecret },
      inventory: { WOW_KAFKA_COMMAND_INTAKE: "true" },
    };
    const starts = contexts.map(async (context) => {
      const publicPort = (index === 0 && options.ports?.[context]) || (await freePort());
      const env = {
        WOW_AUTH_SECRET: options.secret,
        WOW_INTERNAL_PORT: "0",
        WOW_DATABASE_URL: await database(databases[context]),
        WOW_REDIS_URL: at.redisUrl,
        WOW_KAFKA_BOOTSTRAP_SERVERS: at.bootstrapServers,
        ...(options.throwaway && { WOW_KAFKA_TOPIC_PREFIX: `wow${suffix}` }),
        OTEL_EXPORTER_OTLP_ENDPOINT: at.otlpEndpoint,
        ...own[context],
        ...options.env,
      };
      replicas[context][index] = await launchReplica(
        context,
        join(folder, `${context}-${index}.log`),
        publicPort,
        { ...env, ...(await options.ownEnv?.(context, index, env)) },
      );
    });
    await Promise.allSettled(starts);
    await Promise.all(starts);
  }

  try {
    servers = await meshServers(folder, options.named ?? {});
    for (let index = 0; index < (options.replicas ?? 1); index++) await startReplicas(index, servers);
    const urls = perContext((context) => (replicas[context][0] as Replica).url);
    if (options.webPort !== undefined) web = await launchWeb(options, folder, urls, servers);
    return { urls, web, replicas, servers, folder, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
