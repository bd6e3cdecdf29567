import type { Config } from "../config/schema.js";
import { UnavailableError } from "../domain/errors.js";
import type { Reads } from "../domain/reads.js";
import { sagaTimer } from "../domain/saga-timer.js";
import type { Service } from "../domain/service.js";
import { batchedWrites } from "./batched.js";
import { Backpressure } from "./commands/backpressure.js";
import { Dispatcher } from "./commands/dispatcher.js";
import { Executor } from "./commands/executor.js";
import { guarded } from "./guarded.js";
import { Feed } from "./log/feed.js";
import { Watches } from "./log/watches.js";
import { Metrics } from "./metrics.js";
import { operations } from "./operations/operations.js";
import type { Parts } from "./operations/parts.js";
import { statusesOf } from "./operations/statuses.js";
import { planOf } from "./plan.js";
import type { Ports } from "./ports/index.js";
import { LogReader } from "./reader.js";
import { Consumers, type Consumption } from "./sagas/consumers.js";
import { Intake } from "./sagas/intake.js";
import { Invoker } from "./sagas/invoker.js";
import { Router } from "./sagas/router.js";
import { SagaRunner } from "./sagas/saga-runner.js";
import { topicsWith } from "./sagas/topics.js";
import { Backlog } from "./subscriptions/backlog.js";
import { Delivery } from "./subscriptions/delivery.js";
import { Followers } from "./subscriptions/followers.js";
import { Membership } from "./subscriptions/membership.js";
import { Parking, type Retry } from "./subscriptions/parking.js";
import { handledChecker } from "./subscriptions/passed.js";
import { Projector } from "./subscriptions/projector.js";
import { TimerFirer } from "./timers/timer-firer.js";
import { waits } from "./waits.js";

export interface Assembly extends Parts {
  readonly backpressure: Backpressure;
  readonly membership: Membership;
  readonly reads: readonly Reads[];
}

/** Makes the parts of a node and connects them. Throws if the settings do not fit the service. */
export function assemble(service: Service, config: Config, ports: Ports): Assembly {
  const { context } = service;
  const { log, coordination, broker, clock, logger, sql } = ports;
  const { limits, delivery: settings } = config;
  const { handlerTimeoutMs: timeoutMs, leaseMs, parkedRetryMs: retryMs } = settings;
  const member = clock.timeOrderedId();
  const topics = topicsWith(config.kafka.topicPrefix);
  const metrics = new Metrics(ports.meter);

  // Reading
  const aggregates = [...service.aggregates, sagaTimer(context)];
  const feed = new Feed(log, aggregates, clock, limits.cachedAggregates);
  const reading = {
    log,
    feed,
    clock,
    watches: new Watches(feed, clock, limits.watchers),
    isHandled: handledChecker(ports),
  };
  const own = service.setup({
    sql,
    clock,
    reader: new LogReader(reading),
    settings: config.services[context] ?? service.settings,
  });
  const plan = planOf(service, own, { aggregates, config, topics, hasBroker: broker !== undefined });
  const { directory, streams, sendsToPeers } = plan;

  // Deciding
  const announce = batchedWrites(
    (heads: number[]) => log.announce(Math.max(...heads)).catch(() => undefined),
    {
      clock,
    },
  );
  const onAppend = (head: number): void => void (membership.alone || announce(head));
  const executor = new Executor({ log, feed, clock, metrics, onAppend });
  const dispatcher = new Dispatcher({
    ...ports,
    aggregates,
    executor,
    feed,
    metrics,
    maxWaiting: limits.waitingCommands,
  });

  // Handling
  const parking = new Parking({ store: ports.parking, logger, clock, retryMs });
  const delivery = new Delivery({ parking, clock, logger, settings });
  const backlog = new Backlog();
  const sagas = own.sagas ?? [];
  const backpressure = new Backpressure({
    sagas,
    limit: limits.backlog,
    dispatcher,
    backlog,
    metrics,
    clock,
  });
  const router = new Router({ ...ports, context, directory, dispatcher, topics, sendsToPeers });
  const invoker = new Invoker({ ...ports, directory, router, timeoutMs });
  const runner = new SagaRunner({ context, sagas, directory, invoker, router, delivery });
  const projector = new Projector({
    member,
    feed,
    delivery,
    parking,
    store: ports.parking,
    coordination,
    clock,
    timeoutMs,
  });
  const followers = new Followers({
    followers: plan.followers,
    feed,
    delivery,
    backlog,
    runner,
    projector,
    broker,
    clock,
  });
  const timers = new TimerFirer({ store: ports.timers, delivery, runner, metrics, logger, clock });
  const intake = new Intake({
    context,
    system: broker?.system ?? "",
    streams,
    dispatcher,
    router,
    runner,
    delivery,
    backlog,
  });
  const retry: Retry = (work, signal) => {
    if (work.kind === "commit") return followers.retry(work, signal);
    return work.kind === "timer" ? timers.retry(work.payload, signal) : intake.retry(work, signal);
  };

  const queue = (topic: string, handle: Consumption["handle"]): Consumption => ({
    name: topic,
    topic,
    group: topic,
    start: "beginning",
    handle,
  });
  const consumers = new Consumers(broker, [
    ...(config.kafka.commandIntake ? [queue(topics.commands(context), intake.takeCommand)] : []),
    ...(plan.sendsToPeers ? [queue(plan.receiptsTopic, intake.takeReceipt)] : []),
    ...streams.map((follower) => ({
      name: follower.name,
      topic: topics.events(follower.selection.aggregate),
      group: topics.group(context, follower.name),
      start: follower.start,
      handle: intake.takeEvents(follower),
    })),
  ]);
  const background = { followers, timers, consumers, parking, delivery, retry };
  const membership: Membership = new Membership({
    ...background,
    member,
    leaseMs,
    coordination,
    feed,
    clock,
    logger,
  });

  const parts = { service, plan, ports, feed, dispatcher, consumers, homeTenant: config.auth.homeTenant };
  metrics.observe(
    () => membership.connected && !membership.halted,
    () => statusesOf(parts),
  );
  const reads = [
    ...[...(own.reads ?? []), waits({ ...reading, service, followers: plan.followers })].map((each) =>
      guarded(each, () => {
        if (membership.halted) throw new UnavailableError(membership.halted);
      }),
    ),
    operations(parts),
  ];
  return { ...parts, backpressure, membership, reads };
}
