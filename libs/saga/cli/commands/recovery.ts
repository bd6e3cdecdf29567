import type { Command } from "commander";
import { findContext, narrowed } from "../lookup.js";
import { type Defaults, examples, instant, type ServiceOptions, withServices } from "../options.js";
import { askAll, reportAll, usingServices } from "../services.js";
import { counted, indented } from "../terminal/layout.js";
import { report } from "../terminal/output.js";

type RecoveryOptions = ServiceOptions & { readonly since?: number };

function withSince(command: Command, defaults: Defaults): Command {
  const help = "how far back to go: before all work that was unfinished (default: the beginning)";
  return withServices(command, defaults).option("--since <time>", help, instant);
}

function startEpoch(wanted: string, options: RecoveryOptions): Promise<void> {
  return usingServices(options, async (services) => {
    const { context, operations } = findContext(services, wanted);
    const { epoch, rewound } = await operations.startEpoch({ since: options.since });
    const lines = [
      `${context} has started epoch ${epoch}, and has rewound ${counted(rewound.length, "subscription")}.`,
      "Now run `sagamesh refill`, so that the other contexts repeat their calls to it.",
    ];
    report(options, { lines, json: { context, epoch, rewound } });
  });
}

function refill(wanted: string | undefined, options: RecoveryOptions): Promise<void> {
  return usingServices(options, async (all) => {
    const services = narrowed(all, wanted);
    const rewound = await askAll(services, async ({ context, operations }) =>
      (await operations.refill({ since: options.since })).rewound.map((name) => `${context}.${name}`),
    );
    const lines = [
      "These send again. `sagamesh subscriptions` shows how far they are:",
      ...indented(rewound),
    ];
    reportAll(options, services, { lines, json: { rewound } });
  });
}

export function addRecovery(program: Command, defaults: Defaults): void {
  withSince(program.command("epoch"), defaults)
    .description("take a context's restored database into use, by starting a new epoch of its log")
    .argument("<context>", "the one whose database was restored")
    .addHelpText("after", examples(["epoch ordering", "epoch ordering --since 2027-01-04T06:00:00Z"]))
    .action(startEpoch);

  withSince(program.command("refill"), defaults)
    .description(
      "send events, commands and receipts again from the logs, after Kafka or a database lost some",
    )
    .argument("[context]", "only what this context has sent")
    .addHelpText("after", examples(["refill", "refill --since 2027-01-04T06:00:00Z"]))
    .action(refill);
}
