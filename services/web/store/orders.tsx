import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { CancelOrderSchema } from "#gen/eshop/ordering/v1/order_pb.js";
import { OrderService } from "#gen/eshop/ordering/v1/reads_pb.js";
import { OrderContract } from "../../ordering/contract.js";
import type { Area } from "../http/area.js";
import { optionalText, uuid } from "../http/fields.js";
import type { WebOptions } from "../options.js";
import type { Users } from "../users.js";
import { Heading } from "../views/heading.js";
import { Pager, Table } from "../views/lists.js";
import { elementId, priceOf, Status, shortId, When } from "../views/values.js";
import type { Guest } from "./guest.js";
import { orderPage } from "./order-page.js";

export function addOrders(store: Area<Guest>, users: Users, options: WebOptions): void {
  store.page("/orders", { cursor: optionalText }, async ({ user }, query) => {
    const { orders, nextCursor } = await user.ordering
      .reads(OrderService)
      .listOrders({ ...query, pageSize: 20 });
    const body = (
      <>
        <Heading title="My orders">
          You are a guest: a cookie in this browser is all that ties these orders to you.
        </Heading>
        <Table
          wraps
          label="Orders"
          columns={["Order", "Status", "Placed", "Total"]}
          empty="You have ordered nothing yet."
        >
          {orders.map(({ orderId, status, submittedAt, total }) => (
            <tr id={elementId(orderId)}>
              <td>
                <a href={`/orders/${orderId}`}>{shortId(orderId)}</a>
              </td>
              <td>
                <Status status={status} />
              </td>
              <td>
                <When time={timestampMs(submittedAt as Timestamp)} />
              </td>
              <td class="price">{priceOf(total)}</td>
            </tr>
          ))}
        </Table>
        <Pager path="/orders" query={query} next={nextCursor} />
      </>
    );
    return { title: "My orders", section: "/orders", body, refreshMs: 3000 };
  });

  store.page("/orders/:order", { order: uuid }, (guest, { order }) =>
    orderPage(guest, order, { users, options }),
  );

  store.action("/orders/:order/cancel", { order: uuid }, async ({ user }, { order: id }, requestId) => {
    await user.ordering.send(
      OrderContract,
      CancelOrderSchema,
      { reason: "the buyer changed their mind" },
      { id, requestId },
    );
    return { text: "Your order is cancelled." };
  });
}
