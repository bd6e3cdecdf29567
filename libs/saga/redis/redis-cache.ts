import { Redis } from "ioredis";
import type { Config } from "../config/schema.js";
import { clientTls } from "../config/tls.js";
import { messageOf } from "../domain/errors.js";
import { batched, batchedWrites } from "../runtime/batched.js";
import type { DedupCache } from "../runtime/ports/dedup-cache.js";
import type { Logger } from "../runtime/ports/logger.js";

/** After a failure Redis is left alone for this long, so that a slow one delays few commands. */
const restMs = 1000;
const maxUnwrittenBytes = 16 * 1024 * 1024;

/** One round trip and one reply for a whole batch of keys, each with its expiry. */
const setAll = "for i, key in ipairs(KEYS) do redis.call('SET', key, ARGV[i + 1], 'EX', ARGV[1]) end";

/** Shares recent decisions between replicas. Whatever goes wrong with Redis counts as a miss. */
export function redisCache(settings: Config["redis"], context: string, logger: Logger): DedupCache {
  const { url = "", password, ttlSeconds, timeoutMs } = settings;
  const tls = clientTls(settings.tls);
  const redis = new Redis(url, {
    lazyConnect: true,
    ...(tls && { tls }),
    // The defaults queue commands without bound while Redis is away, and run them after their timeout.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    commandTimeout: timeoutMs,
    socketTimeout: Math.max(5000, timeoutMs),
    retryStrategy: () => 500,
    disableClientInfo: true,
    disconnectTimeout: 0,
  });
  const prefix = `wow:${context}:`;
  let restsUntil = 0;
  let unwrittenBytes = 0;
  let reported = false;

  function report(error: unknown): void {
    if (!reported) logger.warn({ error: messageOf(error) }, "Redis is away: the log alone deduplicates");
    reported = true;
  }
  // As an option it would lose to the empty password that ioredis reads into a URL with only a user.
  if (password) redis.options.password = password;
  redis.on("error", report).connect().catch(report);

  const usable = (): boolean => redis.status === "ready" && performance.now() >= restsUntil;
  async function attempt<Result>(command: () => Promise<Result>): Promise<Result | undefined> {
    if (!usable()) return undefined;
    try {
      const result = await command();
      reported = false;
      return result;
    } catch (error) {
      restsUntil = performance.now() + restMs;
      report(error);
      return undefined;
    }
  }

  const get = batched(async (keys: string[]) => {
    const records = await attempt(() => redis.mgetBuffer(keys));
    return keys.map((_, index) => records?.[index] ?? undefined);
  });
  const set = batchedWrites(async (entries: [string, Buffer][]) => {
    const [keys, records] = [entries.map(([key]) => key), entries.map(([, record]) => record)];
    await attempt(() => redis.eval(setAll, keys.length, ...keys, ttlSeconds, ...records));
    for (const record of records) unwrittenBytes -= record.length;
  });

  return {
    get: (key) => get(prefix + key),
    set(key: string, record: Uint8Array): void {
      if (!usable() || unwrittenBytes > maxUnwrittenBytes) return;
      unwrittenBytes += record.length;
      void set([prefix + key, Buffer.from(record.buffer, record.byteOffset, record.length)]);
    },
    close: async () => redis.disconnect(),
  };
}
