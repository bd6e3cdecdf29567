import type { Command } from "commander";
import { examples, indented, print, report, wholeNumber, withProgress } from "sagamesh/cli";
import { contexts } from "../contexts.js";
import type { Shop } from "../shop.js";
import { interruptible } from "./interrupted.js";
import { type RemoteOptions, usingShop, withRemote } from "./remote.js";

interface LoadOptions extends RemoteOptions {
  readonly seconds: number;
  readonly clients: number;
}

async function loadAndAudit(shop: Shop, options: LoadOptions): Promise<void> {
  const { runLoad } = await import("../load.js");
  const { audit, describeAudit } = await import("../audit/audit.js");
  const enough = new AbortController();
  setTimeout(() => enough.abort(), options.seconds * 1000).unref();
  const onCheckout = (count: number): void => {
    if (count === 1 || count % 1000 === 0) print([`${count} checkouts in tenant ${shop.tenant}`]);
  };
  const { acknowledged, failures } = await interruptible(enough, () =>
    runLoad(shop, { clients: options.clients, signal: enough.signal, onCheckout }),
  );
  print([
    `${acknowledged.length} checkouts, ${failures.length} failed calls.`,
    ...indented([...new Set(failures)]),
  ]);

  const findings = await withProgress("Auditing", () => audit(shop, acknowledged));
  print(describeAudit(findings));
  const { violations } = findings;
  const json = {
    tenant: shop.tenant,
    checkouts: acknowledged.length,
    failedCalls: failures.length,
    violations,
  };
  report(options, { json, ok: violations.length === 0 });
}

export function addLoad(program: Command): void {
  const command = program
    .command("load")
    .description("keep a running shop checking out, then audit it against what it acknowledged")
    .option("--seconds <number>", "how long; Ctrl-C ends it sooner", wholeNumber(1, 86_400), 10)
    .option("--clients <number>", "how many buyers at once", wholeNumber(1, 4096), 8);
  withRemote(command, contexts)
    .addHelpText(
      "after",
      examples(
        ["load", "load --seconds 60 --clients 64 --json"],
        "Without --tenant or a token, it makes a tenant of its own.",
      ),
    )
    .action((options: LoadOptions) => usingShop(options, contexts, (shop) => loadAndAudit(shop, options)));
}
