import { join } from "node:path";
import { type Jaeger, startJaeger } from "./jaeger.js";
import { type Kafka, startKafka } from "./kafka.js";
import { createDatabase, type Postgres, startPostgres } from "./postgres.js";
import { type Redis, startRedis } from "./redis.js";

export { freePort } from "./ports.js";
export { type LaunchOptions, launch, type Server, type ServerOptions } from "./process.js";
export {
  createDatabase,
  type Jaeger,
  type Kafka,
  type Postgres,
  type Redis,
  startJaeger,
  startKafka,
  startPostgres,
  startRedis,
};

interface Options {
  readonly folder: string;
  /** The addresses of servers that exist already, and so are not started. */
  readonly except?: Partial<Record<Exclude<keyof Servers, "stop">, string>>;
}

/** The servers that were started for the mesh. */
export interface Servers {
  readonly postgres?: Postgres;
  readonly redis?: Redis;
  readonly kafka?: Kafka;
  readonly jaeger?: Jaeger;
  /** Stops them all. Their data stays in the folder. */
  stop(): Promise<void>;
}

/**
 * Starts them at once, on free ports, each in its own part of `folder`. When any fails the others are
 * stopped, and the error names every failure, so that all missing programs can be installed in one go.
 */
export async function startServers({ folder, except = {} }: Options): Promise<Servers> {
  const starts = [
    except.postgres ? undefined : startPostgres({ folder: join(folder, "postgres") }),
    except.redis ? undefined : startRedis({ folder: join(folder, "redis") }),
    except.kafka ? undefined : startKafka({ folder: join(folder, "kafka") }),
    except.jaeger ? undefined : startJaeger({ folder: join(folder, "jaeger") }),
  ] as const;
  const results = await Promise.allSettled(starts);
  const stop = async (): Promise<void> => {
    await Promise.all(results.map((result) => result.status === "fulfilled" && result.value?.stop()));
  };
  const errors: Error[] = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  if (errors.length > 0) {
    await stop();
    throw new AggregateError(errors, errors.map((error) => error.message).join("\n\n"));
  }
  const [postgres, redis, kafka, jaeger] = await Promise.all(starts);
  return { postgres, redis, kafka, jaeger, stop };
}
