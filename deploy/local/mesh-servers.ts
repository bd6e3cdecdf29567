import { join } from "node:path";
import { checkNamedPostgres } from "./named-postgres.js";
import { createDatabase, type Servers, startServers } from "./servers/index.js";

/** Servers that exist already. Those that are left out are started. */
export interface NamedServers {
  readonly postgres?: string;
  readonly redis?: string;
  readonly kafka?: string;
  readonly otlp?: string;
  readonly jaeger?: string;
}

/** The addresses of a mesh's servers, wherever those come from. */
export interface MeshServers {
  readonly local: Servers;
  readonly redisUrl: string;
  readonly bootstrapServers: string;
  readonly otlpEndpoint: string;
  readonly jaegerUrl: string | undefined;
  /** Creates a database unless it exists, and gives its URL. */
  database(name: string): Promise<string>;
}

export async function meshServers(folder: string, named: NamedServers): Promise<MeshServers> {
  if (named.jaeger && !named.otlp)
    throw new Error("--jaeger needs --otlp, the endpoint at which that Jaeger takes traces");
  if (named.postgres) await checkNamedPostgres(named.postgres);
  const local = await startServers({
    folder: join(folder, "servers"),
    except: { postgres: named.postgres, redis: named.redis, kafka: named.kafka, jaeger: named.otlp },
  });
  const postgresUrl = named.postgres ?? (local.postgres?.url("postgres") as string);
  return {
    local,
    redisUrl: named.redis ?? (local.redis?.url as string),
    bootstrapServers: named.kafka ?? (local.kafka?.bootstrapServers as string),
    otlpEndpoint: named.otlp ?? (local.jaeger?.otlpEndpoint as string),
    jaegerUrl: named.jaeger ?? local.jaeger?.queryUrl,
    database: (name) => createDatabase(postgresUrl, name),
  };
}
