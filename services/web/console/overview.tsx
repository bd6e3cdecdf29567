import type { VNode } from "preact";
import { OrderService } from "#gen/eshop/ordering/v1/reads_pb.js";
import type { ListSubscriptionsResponse } from "#gen/wow/v1/operations_pb.js";
import { unless } from "../failures.js";
import type { Area } from "../http/area.js";
import { linkTo } from "../http/fields.js";
import { ContextName, Missing } from "../views/contexts.js";
import { Heading } from "../views/heading.js";
import { Table } from "../views/lists.js";
import { numberOf, Status } from "../views/values.js";
import { askEach, type Operator } from "./operator.js";
import { ages, spanOf, statuses } from "./order-filters.js";
import { Sparkline, Throughput } from "./throughput.js";

interface Health extends Pick<ListSubscriptionsResponse, "head" | "subscriptions"> {
  readonly context: string;
  readonly rates: readonly number[];
}

function ParkedCount({ count, subscription }: { count: bigint; subscription?: string }): VNode {
  if (count === 0n) return <>0</>;
  return (
    <a class="alarm" href={linkTo("/console/parked", { subscription })}>
      {numberOf(count)}
    </a>
  );
}

function Service({ context, head, subscriptions, rates }: Health): VNode {
  const lag = Math.max(0, ...subscriptions.map((each) => Number(each.lag ?? 0)));
  const parked = subscriptions.reduce((sum, each) => sum + each.parked, 0n);
  const rate = rates.at(-1);
  return (
    <section class={`card service in-${context}`} aria-label={context}>
      <h2>
        {context}{" "}
        {subscriptions.some(({ paused }) => paused) && <span class="badge waiting">Partly paused</span>}
      </h2>
      <dl class="figures">
        <div>
          <dt>Decisions/s</dt>
          <dd>{rate === undefined ? "…" : numberOf(Math.ceil(rate))}</dd>
        </div>
        <div>
          <dt>Longest lag</dt>
          <dd>{numberOf(lag)}</dd>
        </div>
        <div>
          <dt>Parked</dt>
          <dd>
            <ParkedCount count={parked} />
          </dd>
        </div>
      </dl>
      <Sparkline rates={rates} />
      <p class="small quiet">{numberOf(head)} decisions in its log, of all tenants</p>
    </section>
  );
}

async function ordersByAge({ user }: Operator): Promise<VNode> {
  const { countOrders } = user.ordering.reads(OrderService);
  const columns = await Promise.all(
    Object.keys(ages).map(async (age) => ({ age, ...(await countOrders({ submitted: spanOf(age) })) })),
  );
  return (
    <Table
      label="Orders by status and age"
      columns={["Status", ...Object.values(ages).map(({ name }) => name)]}
    >
      {statuses.map((status) => (
        <tr>
          <th scope="row">
            <Status status={status} />
          </th>
          {columns.map(({ age, counts }) => {
            const { orders = 0, more = false } = counts.find((each) => each.status === status) ?? {};
            return (
              <td>
                {orders > 0 ? (
                  <a href={linkTo("/console/orders", { status, age })}>
                    {numberOf(orders)}
                    {more && "+"}
                  </a>
                ) : (
                  <span class="quiet">0</span>
                )}
              </td>
            );
          })}
        </tr>
      ))}
    </Table>
  );
}

export function addOverview(pages: Area<Operator>): void {
  const throughput = new Throughput();
  pages.page("/console", {}, async (operator) => {
    const [{ answers, missing }, orders] = await Promise.all([
      askEach(operator, async ({ context, operations }): Promise<Health> => {
        const { head, subscriptions } = await operations.listSubscriptions({});
        return { context, head, subscriptions, rates: throughput.sample(context, head, performance.now()) };
      }),
      ordersByAge(operator).catch(unless("UNAVAILABLE")),
    ]);
    const body = (
      <>
        <Heading title="Overview">
          Lag is how many decisions or messages a subscription has yet to read.
        </Heading>
        <Missing contexts={missing} />
        <div class="services">
          {answers.map((health) => (
            <Service {...health} />
          ))}
        </div>
        {orders && <h2>Orders by status and age</h2>}
        {orders}
        <h2>Subscriptions</h2>
        <Table
          label="Subscriptions"
          columns={["Service", "Subscription", "Kind", "Lag", "Parked", "State"]}
          empty="No service answers."
        >
          {answers.flatMap(({ context, subscriptions }) =>
            subscriptions.map(({ name, kind, lag, parked, paused, note }) => (
              <tr>
                <td>
                  <ContextName context={context} />
                </td>
                <td>
                  <code>{name}</code>
                </td>
                <td>{kind}</td>
                <td>{lag === undefined ? "–" : numberOf(lag)}</td>
                <td>
                  <ParkedCount count={parked} subscription={name} />
                </td>
                <td>
                  {paused ? (
                    <>
                      <span class="badge waiting">Paused</span> {note}
                    </>
                  ) : (
                    "running"
                  )}
                </td>
              </tr>
            )),
          )}
        </Table>
      </>
    );
    return { title: "Overview", section: "/console", body, refreshMs: 2000 };
  });
}
