import { randomUUID } from "node:crypto";
import type { Service } from "sagamesh";
import { ExplorationError, type ExploreOptions } from "sagamesh/testing";
import { expect, test } from "vitest";
import { ReleaseReservationSchema } from "#gen/eshop/inventory/v1/stock_pb.js";
import { RefundPaymentSchema } from "#gen/eshop/ordering/v1/payment_pb.js";
import type { CommandRule } from "../../libs/saga/domain/aggregate.js";
import { sleep } from "../../libs/saga/runtime/waiting.js";
import type { Tamper } from "../../libs/saga/testing/explore/cluster.js";
import { exploreWith } from "../../libs/saga/testing/explore/explore.js";
import { player } from "../../libs/saga/testing/explore/schedule.js";
import { shopScenario } from "./shop-scenario.js";

interface Bug {
  ports?: Tamper;
  service?: (service: Service) => Service;
}

/** Changes how one command is decided. */
function deciding(typeName: string, change: (real: CommandRule["decide"]) => CommandRule["decide"]): Bug {
  const changed = ([name, rule]: [string, CommandRule]) =>
    [name, name === typeName ? { ...rule, decide: change(rule.decide) } : rule] as const;
  return {
    service: (service) => ({
      ...service,
      aggregates: service.aggregates.map((each) => ({
        ...each,
        commandRules: new Map([...each.commandRules].map(changed)),
      })),
    }),
  };
}

/** A request that was decided before is stored under a fresh id, and so decided again. */
const noDedup: Tamper = (ports) => ({
  ...ports,
  cache: { ...ports.cache, get: async () => undefined },
  log: {
    ...ports.log,
    async append(epoch, rows) {
      const known = await Promise.all(rows.map(({ commandId }) => ports.log.find([commandId])));
      return ports.log.append(
        epoch,
        rows.map((row, n) => (known[n]?.length ? { ...row, commandId: randomUUID() } : row)),
      );
    },
  },
});

/** A send counts as done at once, and is retried behind the checkpoint's back. Only a crash loses it. */
const checkpointBeforeSend: Tamper = ({ broker, ...ports }) => ({
  ...ports,
  broker: broker && {
    ...broker,
    async send(topic, records) {
      const attempt = (): Promise<void> =>
        broker.send(topic, records).catch(() => sleep(ports.clock, 250).then(attempt));
      void attempt();
    },
  },
});

/** The cache gets a decision before the log does, and answers a retry with it. */
const answerBeforeCommit: Tamper = (ports) => ({
  ...ports,
  log: {
    ...ports.log,
    append(epoch, rows) {
      for (const { commandId, record } of rows) ports.cache.set(`${epoch}:${commandId}`, record);
      return ports.log.append(epoch, rows);
    },
  },
});

function exploreShop(
  { ports = (real) => real, service = (real) => real }: Bug,
  more: Partial<ExploreOptions>,
) {
  const options: ExploreOptions = {
    ...more,
    scenario(world) {
      const real = shopScenario(world);
      return { ...real, services: real.services.map(service) };
    },
  };
  return exploreWith(player(options, ports), options);
}

test.each<[string, Bug, RegExp]>([
  ["no dedup", { ports: noDedup }, /was answered with decision \d+ .*, but the log has decision \d+/],
  [
    "no memory of a cancel before its try",
    deciding(
      ReleaseReservationSchema.typeName,
      (real) => (state, command, scope) => (scope.activity ? real(state, command, scope) : []),
    ),
    /1 still reserved/,
  ],
  ["a checkpoint before the send", { ports: checkpointBeforeSend }, /still reserved|differs from/],
  [
    "an answer before the commit",
    { ports: answerBeforeCommit },
    /was answered with .*, but the log has no decision/,
  ],
  ["no refund", deciding(RefundPaymentSchema.typeName, () => () => []), /\d+ charged, but 0 due/],
])(
  "%s is reported in a short story, which its replay tells again",
  async (_name, bug, violation) => {
    const found: ExplorationError = await exploreShop(bug, { schedules: 2000 }).catch((error) => error);
    expect(found).toBeInstanceOf(ExplorationError);
    expect(found.violations.join("\n")).toMatch(violation);
    expect(found.story.length).toBeLessThan(50);

    const [, replay] = /replay: "(.+)"/.exec(found.message) ?? [];
    await expect(exploreShop(bug, { replay })).rejects.toMatchObject({
      story: found.story,
      violations: found.violations,
    });
    await expect(exploreShop({}, { replay })).resolves.toMatchObject({ schedules: 1 });
  },
  180_000,
);
