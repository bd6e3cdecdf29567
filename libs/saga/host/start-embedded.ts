import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { noteAddresses } from "../config/data-folder.js";
import { loadConfig } from "../config/load.js";
import type { Service } from "../domain/service.js";
import { GrpcPort } from "../grpc/port.js";
import { postgresStorage } from "../postgres/storage.js";
import { jsonLogger } from "../telemetry/logger.js";
import { startTelemetry } from "../telemetry/telemetry.js";
import { Host } from "./host.js";
import { type Running, runningOn } from "./running.js";

export interface EmbeddedOptions {
  readonly services: readonly Service[];
  /** Where the data is kept. Without it, it is kept in memory. */
  readonly folder?: string;
  /** Verifies tokens, as `wow.auth.secret` does. */
  readonly secret: string;
  /** The public port of each context. One that is left out gets a free port. */
  readonly ports?: Readonly<Record<string, number>>;
  /** Further settings for every context, such as `{ "wow.log.level": "debug" }`. */
  readonly settings?: Readonly<Record<string, string>>;
}

const loopback = "127.0.0.1";

/** The settings that let every context call every other, each with a secret of its own. */
async function wiring(
  internalPorts: ReadonlyMap<string, GrpcPort>,
): Promise<(context: string) => Record<string, string>> {
  const peers = await Promise.all(
    [...internalPorts].map(async ([name, port]) => ({
      name,
      port: await port.bind(),
      secret: randomBytes(32).toString("hex"),
    })),
  );
  return (context) => {
    const own = peers.find(({ name }) => name === context)?.secret as string;
    const others = peers.filter(({ name }) => name !== context);
    return Object.fromEntries(
      others.flatMap(({ name, port, secret }) => [
        [`wow.calls.contexts.${name}.url`, `${loopback}:${port}`],
        [`wow.calls.contexts.${name}.secret`, own],
        [`wow.internal.callers.${name}.secrets`, secret],
      ]),
    );
  };
}

/** Runs services in this process with nothing but Node: PGlite for the logs, a table for Kafka, real gRPC between them. */
export async function startEmbedded({
  services,
  folder,
  secret,
  ports,
  settings,
}: EmbeddedOptions): Promise<Running> {
  const [{ lockFolder }, { pgliteDatabase }, { openInbox }, { memoryCache }] = await Promise.all([
    import("../embedded/folder-lock.js"),
    import("../embedded/pglite.js"),
    import("../embedded/inbox.js"),
    import("../embedded/memory-cache.js"),
  ]);
  const cleanups: (() => unknown)[] = [];
  let stopped: Promise<void> | undefined;

  async function cleanUp(): Promise<void> {
    for (const cleanup of cleanups.reverse()) await cleanup();
  }

  function stop(): Promise<void> {
    stopped ??= cleanUp();
    return stopped;
  }

  try {
    if (folder) cleanups.push(lockFolder(folder));
    const database = await pgliteDatabase(folder && join(folder, "pglite"));
    cleanups.push(database.close);
    const broker = await openInbox(database);
    const internalPorts = new Map(
      services.map(({ context }) => [context, new GrpcPort({ host: loopback, port: 0, tls: {} })]),
    );
    const hosts: Host[] = [];
    cleanups.push(() => Promise.all([...internalPorts.values()].map((port) => port.drain(0))));
    cleanups.push(() => Promise.all(hosts.map((host) => host.stop())));
    const wiringOf = await wiring(internalPorts);

    for (const service of services) {
      const { context, migrations } = service;
      const config = loadConfig(
        { WOW_LOG_LEVEL: process.env.WOW_LOG_LEVEL ?? "warn" },
        {
          "wow.auth.secret": secret,
          "wow.public.port": `${ports?.[context] ?? 0}`,
          "wow.kafka.command-intake": "true",
          ...wiringOf(context),
          ...settings,
        },
        services,
      );
      const storage = postgresStorage(database, context, migrations);
      await storage.migrate();
      // Nobody else has this database, so any member that is listed died with an earlier process.
      await database.query(`delete from ${storage.sql.schema}.members`);
      const [cache, logger] = [memoryCache(config.redis.ttlSeconds), jsonLogger(context, config.log)];
      const adapters = {
        ...storage,
        broker,
        cache,
        logger,
        telemetry: await startTelemetry(context),
      };
      hosts.push(new Host(service, config, adapters, internalPorts.get(context)));
    }
    await Promise.all(hosts.map((host) => host.start()));
    const running = await runningOn(hosts, stop);
    if (folder) cleanups.push(noteAddresses(folder, Object.values(running.urls)));
    return running;
  } catch (error) {
    await stop();
    throw error;
  }
}
