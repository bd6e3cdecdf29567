import { CancelOrderSchema, OrderStatus } from "#gen/eshop/ordering/v1/order_pb.js";
import { OrderContract } from "../../ordering/contract.js";
import type { Area } from "../http/area.js";
import { linkTo, someId, someText } from "../http/fields.js";
import { Lanes, refreshMsOf } from "../journey/lanes.js";
import { readOrder } from "../journey/read.js";
import type { WebOptions } from "../options.js";
import { stocksOf } from "../products.js";
import { Missing } from "../views/contexts.js";
import { Field, Form } from "../views/form.js";
import { StatusHeading } from "../views/heading.js";
import { OrderDetails } from "../views/order.js";
import { Status, shortId } from "../views/values.js";
import type { Operator } from "./operator.js";
import { ShipForm } from "./orders.js";

export function addOrder(pages: Area<Operator>, options: WebOptions): void {
  pages.page("/console/order", { id: someId }, async ({ user }, { id }) => {
    const { order, ...read } = await readOrder(user, user, id);
    const stocks = await stocksOf(
      user,
      order.lines.map(({ productId }) => productId),
    );
    const title = `Order ${shortId(id)}`;
    const body = (
      <>
        <StatusHeading title={title}>
          <Status status={order.status} />
        </StatusHeading>
        <Missing contexts={read.missing} />
        <OrderDetails order={order} stocks={stocks}>
          <p class="links small">
            <code>{id}</code>
            <a href={linkTo("/console/history", { aggregate: "order", id })}>Its history</a>
          </p>
          {order.status === OrderStatus.PAID && <ShipForm ids={[id]} label="Ship this order" />}
          {order.status < OrderStatus.PAID && (
            <Form action="/console/cancel" class="row" values={{ id }}>
              <Field label="Reason, which the buyer will see" name="reason" maxLength={1000} required />
              <button type="submit">Cancel this order</button>
            </Form>
          )}
        </OrderDetails>
        <Lanes {...read} reader={{ isOperator: true, stocks }} options={options} />
      </>
    );
    return {
      title,
      section: "/console/orders",
      body,
      refreshMs: refreshMsOf(read, order.status >= OrderStatus.SHIPPED),
    };
  });

  pages.action(
    "/console/cancel",
    { id: someId, reason: someText },
    async ({ user }, { id, reason }, requestId) => {
      await user.ordering.send(OrderContract, CancelOrderSchema, { reason }, { id, requestId });
      return { text: "The order is cancelled." };
    },
  );
}
