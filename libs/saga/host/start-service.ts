import type { Server } from "node:http";
import { loadConfig } from "../config/load.js";
import type { Service } from "../domain/service.js";
import { systemClock } from "../runtime/ports/clock.js";
import type { Logger } from "../runtime/ports/logger.js";
import { atMost } from "../runtime/waiting.js";
import { jsonLogger } from "../telemetry/logger.js";
import { startHealthServer } from "./health-server.js";
import { Host } from "./host.js";
import { meshAdapters } from "./mesh.js";
import { type Running, runningOn } from "./running.js";

const databaseCloseMs = 1000;

/** A service on real servers. It can be stopped while `start` still waits for its database. */
interface Prepared {
  readonly logger: Logger;
  start(): Promise<Running>;
  stop(): Promise<void>;
}

export async function prepareService(service: Service, settings: Record<string, string>): Promise<Prepared> {
  const config = loadConfig(process.env, settings, [service]);
  const logger = jsonLogger(service.context, config.log);
  const adapters = await meshAdapters(service, config, logger);
  let host: Host;
  try {
    host = new Host(service, config, adapters);
  } catch (error) {
    // An open connection would keep the caller's process alive.
    await Promise.allSettled([adapters.cache.close(), adapters.database.close(), adapters.telemetry.close()]);
    throw error;
  }
  let health: Server | undefined;
  let stopped: Promise<void> | undefined;

  async function stopNow(): Promise<void> {
    await host.stop();
    await atMost(systemClock, databaseCloseMs, adapters.database.close());
    health?.close().closeAllConnections();
  }

  function stop(): Promise<void> {
    stopped ??= stopNow();
    return stopped;
  }

  async function start(): Promise<Running> {
    health = await startHealthServer(config.health, () => host.ready, adapters.telemetry.scrape);
    await host.start();
    return runningOn([host], stop);
  }
  return { logger, start, stop };
}

/**
 * Starts a service inside a program of your own, on the servers that `WOW_CONFIG` and the `WOW_*` variables name.
 * It resolves once the database has been reached, however long that takes, and leaves signals to you.
 * @param settings Laid over those, such as `{ "wow.log.level": "debug" }`.
 */
export async function startService(
  service: Service,
  settings: Readonly<Record<string, string>> = {},
): Promise<Running> {
  const { start, stop } = await prepareService(service, settings);
  try {
    return await start();
  } catch (error) {
    await stop();
    throw error;
  }
}
