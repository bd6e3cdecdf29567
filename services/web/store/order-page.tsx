import type { VNode } from "preact";
import { OrderStatus } from "#gen/eshop/ordering/v1/order_pb.js";
import { Lanes, refreshMsOf } from "../journey/lanes.js";
import type { WebOptions } from "../options.js";
import { stocksOf } from "../products.js";
import type { Users } from "../users.js";
import { Missing } from "../views/contexts.js";
import { Form } from "../views/form.js";
import type { Page } from "../views/frame.js";
import { StatusHeading } from "../views/heading.js";
import { OrderDetails } from "../views/order.js";
import { Status, shortId } from "../views/values.js";
import type { Buyer } from "./guest.js";
import { ownOrder } from "./own-order.js";

interface OrderPageOptions {
  readonly users: Users;
  readonly options: WebOptions;
  /** For a scenario: its title, and what stands under that. Its order cannot be cancelled. */
  readonly scenario?: { readonly title: string; readonly intro: VNode };
}

const prospects: Partial<Record<OrderStatus, string>> = {
  [OrderStatus.PAID]:
    "Every service has agreed. The order now waits for staff, who ship it from the console.",
  [OrderStatus.SHIPPED]: "Staff have shipped it. The saga is over.",
};

/** A buyer's order with its journey, which keeps itself up to date. */
export async function orderPage(
  buyer: Buyer,
  orderId: string,
  { users, options, scenario }: OrderPageOptions,
): Promise<Page> {
  const staff = await users.staff(buyer.tenant);
  const { order, ...read } = await ownOrder(buyer, staff, orderId);
  const stocks = await stocksOf(
    buyer.user,
    order.lines.map(({ productId }) => productId),
  );
  const { status } = order;
  const title = scenario?.title ?? `Order ${shortId(orderId)}`;
  const isUnknown = status === OrderStatus.UNSPECIFIED && read.missing.includes("ordering");
  const body = (
    <>
      <StatusHeading title={title}>
        {isUnknown ? <span class="badge waiting">Status unknown</span> : <Status status={status} />}
      </StatusHeading>
      {scenario?.intro}
      <Missing contexts={read.missing} />
      <OrderDetails order={order} stocks={stocks}>
        {prospects[status] && <p class="callout good">{prospects[status]}</p>}
        {status > OrderStatus.UNSPECIFIED && status < OrderStatus.PAID && !scenario && (
          <Form action={`/orders/${orderId}/cancel`}>
            <button type="submit">Cancel this order</button>
          </Form>
        )}
      </OrderDetails>
      <Lanes {...read} reader={{ isOperator: false, stocks }} options={options} />
    </>
  );
  return {
    title,
    section: scenario ? "/scenarios" : "/orders",
    body,
    refreshMs: refreshMsOf(read, status >= (scenario ? OrderStatus.PAID : OrderStatus.SHIPPED)),
  };
}
