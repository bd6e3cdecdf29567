import { join } from "node:path";
import pg from "pg";
import { loopback, portFor } from "./ports.js";
import { openCluster, superuser } from "./postgres-cluster.js";
import { launch, type Server, type ServerOptions } from "./process.js";

/** A local PostgreSQL. */
export interface Postgres extends Server {
  /** The URL of a database, with the superuser's name and password in it. */
  url(database: string): string;
}

const settings = {
  listen_addresses: loopback,
  unix_socket_directories: "",
  fsync: "on",
  synchronous_commit: "on",
  max_connections: 200,
  shared_buffers: "256MB",
  // Checkpoints stay rare under sustained writes.
  max_wal_size: "4GB",
  checkpoint_timeout: "15min",
  // Linux keeps the POSIX kind in /dev/shm, where each SIGKILL would leave some behind.
  dynamic_shared_memory_type: "mmap",
};

async function withClient(url: string, work: (client: pg.Client) => Promise<unknown>): Promise<true> {
  const client = new pg.Client({ connectionString: url, ssl: false, connectionTimeoutMillis: 10_000 });
  // A lost connection also fails the query in progress, which is where it is reported.
  client.on("error", () => {});
  try {
    await client.connect();
    await work(client);
    return true;
  } finally {
    await client.end();
  }
}

/** Resolves once the server has answered a query. */
export function pingPostgres(url: string): Promise<true> {
  return withClient(url, (client) => client.query("select 1"));
}

/** Creates a database on the server that `serverUrl` names, unless it exists, and gives its URL. */
export async function createDatabase(serverUrl: string, name: string): Promise<string> {
  await withClient(serverUrl, async (client) => {
    // Callers take turns; the lock ends with the connection.
    await client.query("select pg_advisory_lock(0)");
    const { rowCount } = await client.query("select from pg_database where datname = $1", [name]);
    if (rowCount === 0) await client.query(`create database ${pg.escapeIdentifier(name)}`);
  });
  return Object.assign(new URL(serverUrl), { pathname: encodeURIComponent(name) }).href;
}

/** Drops a database if it exists, also while a killed client still seems connected to it. */
export async function dropDatabase(serverUrl: string, name: string): Promise<void> {
  await withClient(serverUrl, (client) =>
    client.query(`drop database if exists ${pg.escapeIdentifier(name)} with (force)`),
  );
}

/** Starts PostgreSQL, durable and with passwords required. The password is in `folder/cluster/password`. */
export async function startPostgres({ folder, port: wanted }: ServerOptions): Promise<Postgres> {
  const { password, server: command } = await openCluster(folder);
  const port = await portFor("PostgreSQL", wanted);
  const url = (database: string): string =>
    `postgres://${superuser}:${password}@${loopback}:${port}/${encodeURIComponent(database)}`;
  const server = await launch({
    ...command,
    name: "PostgreSQL",
    args: [
      ...command.args,
      ...Object.entries({ ...settings, port }).map(([key, value]) => `--${key}=${value}`),
    ],
    // On macOS it refuses to start without a valid locale.
    env: { LC_ALL: "C" },
    logFile: join(folder, "postgres.log"),
    ready: () => pingPostgres(url("postgres")),
    // SIGTERM would wait for clients to leave. SIGQUIT ends the backends too, which SIGKILL would not.
    stopSignal: "SIGINT",
    orphanSignal: "SIGQUIT",
  });
  return Object.assign(server, { url });
}
