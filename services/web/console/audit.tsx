import type { VNode } from "preact";
import { type Audit, audit } from "../../../shop/audit/audit.js";
import type { Area } from "../http/area.js";
import { optionalText } from "../http/fields.js";
import { Heading } from "../views/heading.js";
import { numberOf } from "../views/values.js";
import type { Operator } from "./operator.js";

const path = "/console/audit";
const settleMs = 10_000;
const mostShown = 200;

const invariants = [
  "Each checkout has exactly one order, or the buyer has the items back and can see why.",
  "Each order is paid, shipped or cancelled, and nothing is parked.",
  "For each product, what was received is on hand or sold, what was sold was paid for, and no reservation remains.",
  "The provider's net charge is the total of a paid order, and nothing for a cancelled one.",
  "Snapshots and read models equal a replay of the log.",
];

function Findings({ orders, violations }: Audit): VNode {
  const of = `Audit of ${numberOf(orders)} ${orders === 1 ? "order" : "orders"}`;
  if (violations.length === 0)
    return (
      <p class="callout good" id="findings">
        {of}: every invariant holds.
      </p>
    );
  return (
    <div class="callout bad" id="findings">
      <p>
        <strong>
          {of}: {numberOf(violations.length)} to look into.
        </strong>{" "}
        An order that is still under way counts too.
      </p>
      <ul>
        {violations.slice(0, mostShown).map((violation) => (
          <li>{violation}</li>
        ))}
      </ul>
    </div>
  );
}

export function addAudit(pages: Area<Operator>): void {
  /** By tenant. Whoever asks while one runs gets its findings, since an audit reads everything. */
  const running = new Map<string, Promise<Audit>>();
  function audited({ tenant, user: staff }: Operator): Promise<Audit> {
    const findings =
      running.get(tenant) ?? audit({ tenant, staff }, [], settleMs).finally(() => running.delete(tenant));
    running.set(tenant, findings);
    return findings;
  }

  pages.page(path, { run: optionalText }, async (operator, { run }) => {
    const body = (
      <>
        <Heading title="Audit">
          It waits for work to settle, replays every log, and compares what the three services have stored.
        </Heading>
        {run && <Findings {...(await audited(operator))} />}
        <form action={path} class="card stack">
          <h2>What must hold</h2>
          <ol class="invariants">
            {invariants.map((invariant) => (
              <li>{invariant}</li>
            ))}
          </ol>
          <div class="row">
            <button type="submit" class="primary" name="run" value="yes">
              Run the audit
            </button>
          </div>
          <p class="small quiet">
            It holds the whole tenant in memory. For a large shop, use <code>sagamesh audit</code>.
          </p>
        </form>
      </>
    );
    return { title: "Audit", section: path, body };
  });
}
