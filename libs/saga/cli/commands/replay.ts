import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import type { Operations } from "../../operations/operated.js";
import { badInput } from "../cli-error.js";
import { findSubscription } from "../lookup.js";
import { type Defaults, examples, instant, type ServiceOptions, wholeNumber } from "../options.js";
import { type Services, usingServices } from "../services.js";
import { report } from "../terminal/output.js";
import { type Progress, withProgress } from "../terminal/progress.js";
import { withSubscription } from "./control.js";

interface ReplayOptions extends ServiceOptions {
  readonly fromPosition?: number;
  readonly fromTime?: number;
  readonly rerunHandlers?: boolean;
  readonly wait: boolean;
}

const notes = `A projection is emptied and rebuilt from the start. A saga or reactor derives the same requests again, so no
effect repeats, but commits from before its start are handled for the first time. Ctrl-C ends only the waiting.`;

/** Waits until the subscription has passed what the log held at the rewind, or is paused. */
async function catchUp(
  operations: Operations,
  name: string,
  progress: Progress,
): Promise<{ lag: number; parked: number; paused: boolean }> {
  let goals: Map<string, number> | undefined;
  let total = 0;
  for (; ; await sleep(250)) {
    // A topic has one for each partition.
    const readers = (await operations.getProgress({})).progress.filter(
      (each) => each.name.split("/")[0] === name,
    );
    goals ??= new Map(readers.map((each) => [each.name, Number(each.end)]));
    const lag = readers.reduce(
      (sum, each) => sum + Math.max(0, (goals?.get(each.name) ?? 0) - Number(each.done)),
      0,
    );
    total = Math.max(total, lag);
    progress.update(total - lag, total);
    const status = (await operations.listSubscriptions({})).subscriptions.find((each) => each.name === name);
    const paused = status?.paused ?? false;
    if (lag === 0 || paused) return { lag, parked: Number(status?.parked ?? 0), paused };
  }
}

async function replay(services: Services, wanted: string, options: ReplayOptions): Promise<void> {
  const { fromPosition, fromTime, rerunHandlers = false } = options;
  const { service, subscription, kind } = await findSubscription(services, wanted);
  const { context, operations } = service;
  if ((kind === "saga" || kind === "reactor") && !rerunHandlers)
    throw badInput(
      `${subscription} is a ${kind}'s handler: replaying it takes --rerun-handlers`,
      notes.split("\n"),
    );
  const byTime = fromTime === undefined ? undefined : ({ case: "time", value: fromTime } as const);
  const from =
    fromPosition === undefined ? byTime : ({ case: "position", value: BigInt(fromPosition) } as const);
  await operations.rewind({ subscription, from, rerunHandlers });

  const name = `${subscription} of ${context}`;
  if (!options.wait)
    return report(options, { lines: [`${name} is rewound.`], json: { context, subscription } });
  const { lag, parked, paused } = await withProgress(`Replaying ${subscription}`, (progress) =>
    catchUp(operations, subscription, progress),
  );
  const lines = [
    lag > 0
      ? `${name} is rewound, but paused: resume it to go on.`
      : `${name} is replayed and has caught up.`,
  ];
  if (parked > 0) lines.push(`It has parked work: sagamesh parked list --subscription ${subscription}`);
  report(options, {
    lines,
    json: { context, subscription, lag, parked, paused },
    ok: lag === 0 && parked === 0,
  });
}

export function addReplay(program: Command, defaults: Defaults): void {
  withSubscription(program.command("replay"), defaults)
    .description("rebuild a projection, or make a saga handle commits again, for every tenant")
    .option(
      "--from-position <number>",
      "the first position of the log to handle again",
      wholeNumber(0, Number.MAX_SAFE_INTEGER),
    )
    .addOption(
      new Option("--from-time <time>", "the first time to handle again")
        .argParser(instant)
        .conflicts("fromPosition"),
    )
    .option("--rerun-handlers", "needed for a saga or a reactor")
    .option("--no-wait", "return without waiting for it to catch up")
    .addHelpText(
      "after",
      examples(
        [
          "replay OrderList",
          "replay OrderProcessSaga.onOrderPaid --from-time 2027-01-04T06:00:00Z --rerun-handlers",
        ],
        notes,
      ),
    )
    .action((wanted: string, options: ReplayOptions) =>
      usingServices(options, (services) => replay(services, wanted, options)),
    );
}
