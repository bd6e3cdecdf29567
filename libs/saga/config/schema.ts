import { z } from "zod";
import type { Service, Settings } from "../domain/service.js";

/** A section that may be left out, in which case its keys take their defaults. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodPrefault<z.ZodObject<Shape>> {
  return z.object(shape).prefault({} as never);
}

const text = z.string().min(1);
const secret = z.string().min(32, "must have at least 32 characters");
const flag = z.stringbool();
const whole = (least: number, most = 2 ** 31 - 1): z.ZodType<number> =>
  z.string().regex(/^\d+$/, "must be a whole number").transform(Number).pipe(z.number().min(least).max(most));
const list = (item: z.ZodString): z.ZodType<string[]> =>
  z
    .string()
    .transform((value) => value.split(",").map((part) => part.trim()))
    .pipe(z.array(item));

const tlsFiles = { caFile: text.optional(), certFile: text.optional(), keyFile: text.optional() };
const outgoingTls = section({ enabled: flag.default(false), ...tlsFiles });
const address = (port: number): { host: z.ZodType<string>; port: z.ZodType<number> } => ({
  host: text.default("127.0.0.1"),
  port: whole(0, 65_535).default(port),
});

/**
 * Every setting under `wow`. Values arrive as text, from YAML and from variables alike, and keys are
 * written in kebab case there: `bootstrapServers` is `wow.kafka.bootstrap-servers`.
 */
const librarySchema = z.object({
  public: section({ ...address(50_051), tls: section(tlsFiles) }),
  internal: section({
    ...address(50_052),
    tls: section(tlsFiles),
    callers: z.record(text, z.object({ secrets: list(secret) })).default({}),
  }),
  health: section(address(8081)),
  auth: section({
    secret: secret.optional(),
    issuer: text.optional(),
    jwksUrl: z.url().optional(),
    audience: text.default("sagamesh"),
    defaultTenant: text.optional(),
    homeTenant: text.default("default"),
    claims: section({
      tenant: text.default("tenant"),
      roles: text.default("roles"),
      space: text.default("space"),
    }),
  }),
  database: section({
    url: text.optional(),
    password: text.optional(),
    schema: z
      .string()
      .regex(/^[a-z][a-z0-9_]{0,47}$/, "must be lower-case letters, digits and underscores")
      .optional(),
    poolSize: whole(2).default(6),
    tls: outgoingTls,
  }),
  redis: section({
    url: text.optional(),
    password: text.optional(),
    ttlSeconds: whole(1).default(300),
    timeoutMs: whole(1).default(100),
    tls: outgoingTls,
  }),
  kafka: section({
    bootstrapServers: list(text).optional(),
    commandIntake: flag.default(false),
    topicPrefix: z
      .string()
      .regex(/^[\w.-]{1,100}$/, "must be letters, digits, dots, dashes and underscores")
      .default("wow"),
    createTopics: flag.default(true),
    partitions: whole(1).default(4),
    replicationFactor: whole(1).optional(),
    tls: outgoingTls,
    sasl: z
      .object({
        mechanism: z.enum(["plain", "scram-sha-256", "scram-sha-512"]),
        username: text,
        password: text,
      })
      .optional(),
  }),
  calls: section({
    timeoutMs: whole(1).default(10_000),
    tls: outgoingTls,
    contexts: z.record(text, z.object({ url: text.optional(), secret: secret.optional() })).default({}),
  }),
  subscriptions: z.record(text, z.object({ start: z.enum(["beginning", "end"]) })).default({}),
  delivery: section({
    attempts: whole(1).default(5),
    backoffMs: whole(1).default(100),
    handlerTimeoutMs: whole(1).default(30_000),
    parkedRetryMs: whole(1).default(10_000),
    leaseMs: whole(100).default(5000),
  }),
  limits: section({
    waitingCommands: whole(1).default(4096),
    // The cache takes the room for its index at the start.
    cachedAggregates: whole(1, 10_000_000).default(20_000),
    watchers: whole(1).default(10_000),
    // A subscription holds 2,048 commits at most, so a longer backlog would never be seen.
    backlog: whole(1, 2000).default(2000),
    perCaller: section({
      requestsPerSecond: whole(1).default(20_000),
      waitingCommands: whole(1).default(1024),
      openReads: whole(1).default(1000),
    }),
  }),
  shutdown: section({
    delayMs: whole(0).default(0),
    graceMs: whole(0).default(10_000),
  }),
  log: section({
    level: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  }),
});

/** A node's checked settings. */
export type Config = z.output<typeof librarySchema> & { services: Record<string, Settings | undefined> };

function ownSetting(fallback: number | string | boolean): z.ZodType {
  if (typeof fallback === "number") return whole(0, Number.MAX_SAFE_INTEGER).default(fallback);
  return typeof fallback === "boolean" ? flag.default(fallback) : text.default(fallback);
}

/** The library's settings, and under `services` those that these services declare. */
export function configSchema(services: readonly Pick<Service, "context" | "settings">[]): z.ZodType<Config> {
  const sections = services.map(({ context, settings }) => [
    context,
    section(
      Object.fromEntries(Object.entries(settings).map(([key, fallback]) => [key, ownSetting(fallback)])),
    ),
  ]);
  return librarySchema.extend({ services: section(Object.fromEntries(sections)) }) as z.ZodType<Config>;
}
