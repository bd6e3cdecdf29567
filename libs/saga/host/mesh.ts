import type { Config } from "../config/schema.js";
import { SagameshError } from "../domain/errors.js";
import type { Service } from "../domain/service.js";
import type { Database } from "../postgres/database.js";
import { postgresStorage } from "../postgres/storage.js";
import type { DedupCache } from "../runtime/ports/dedup-cache.js";
import type { Logger } from "../runtime/ports/logger.js";
import { startTelemetry } from "../telemetry/telemetry.js";
import type { Adapters } from "./host.js";

const noCache: DedupCache = {
  get: async () => undefined,
  set: () => undefined,
  close: async () => undefined,
};

/** A driver says no more than "Invalid URL". The URL itself stays out of the error: it may hold a password. */
function blaming(key: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (error.code !== "ERR_INVALID_URL" && !(error instanceof URIError)) throw error;
    throw new SagameshError(
      "INVALID_CONFIGURATION",
      `${key} is not a URL: percent-encode its user and password`,
    );
  };
}

/** The real servers that the settings name. A missing one is never replaced by an embedded part. */
export async function meshAdapters(
  { context, migrations }: Service,
  config: Config,
  logger: Logger,
): Promise<Adapters & { database: Database }> {
  const { redis, kafka } = config;
  if (!/^postgres(ql)?:\/\//.test(config.database.url ?? "")) {
    throw new SagameshError(
      "INVALID_CONFIGURATION",
      `${context} has no database: set wow.database.url to a postgresql:// URL`,
    );
  }
  const database = await import("../postgres/pool.js")
    .then(({ postgresDatabase }) => postgresDatabase(config.database))
    .catch(blaming("wow.database.url"));
  return {
    ...postgresStorage(database, config.database.schema ?? context, migrations),
    database,
    logger,
    telemetry: await startTelemetry(context),
    broker:
      kafka.bootstrapServers &&
      (await import("../kafka/kafka-broker.js")).kafkaBroker(kafka, context, logger),
    // Last, since it connects at once, and a later failure would leave it open.
    cache: redis.url
      ? await import("../redis/redis-cache.js")
          .then(({ redisCache }) => redisCache(redis, context, logger))
          .catch(blaming("wow.redis.url"))
      : noCache,
  };
}
