import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { VNode } from "preact";
import { z } from "zod";
import { OrderStatus, ShipOrderSchema } from "#gen/eshop/ordering/v1/order_pb.js";
import { OrderService, type OrderSummary } from "#gen/eshop/ordering/v1/reads_pb.js";
import { OrderContract } from "../../ordering/contract.js";
import { Trouble, unless } from "../failures.js";
import type { Area } from "../http/area.js";
import { linkTo, optionalText, someId, ticked, whole } from "../http/fields.js";
import { Choice, Form } from "../views/form.js";
import { Heading } from "../views/heading.js";
import { Pager, Table } from "../views/lists.js";
import { elementId, priceOf, Status, shortId, statusNames, When } from "../views/values.js";
import type { Operator } from "./operator.js";
import { ages, spanOf, statuses } from "./order-filters.js";

export function ShipForm({ ids, label }: { ids: readonly string[]; label: string }): VNode {
  return (
    <Form action="/console/ship">
      {ids.map((id) => (
        <input type="hidden" name="orders" value={id} />
      ))}
      <button type="submit" class="small primary">
        {label}
      </button>
    </Form>
  );
}

function Row({ orderId: id, buyer, status, total, submittedAt, cancelReason }: OrderSummary): VNode {
  return (
    <tr id={elementId(id)}>
      <td>
        <a href={linkTo("/console/order", { id })}>{shortId(id)}</a>
      </td>
      <td>
        <Status status={status} />
      </td>
      <td>
        <When time={timestampMs(submittedAt as Timestamp)} />
      </td>
      <td>
        <code>{buyer}</code>
      </td>
      <td class="price">{priceOf(total)}</td>
      <td class="prose">
        {status === OrderStatus.PAID ? <ShipForm ids={[id]} label="Ship" /> : cancelReason}
      </td>
    </tr>
  );
}

export function addOrders(pages: Area<Operator>): void {
  const path = "/console/orders";
  const fields = {
    status: whole(0, statuses.length).default(0),
    age: z.enum(["", ...Object.keys(ages)]).default(""),
    cursor: optionalText,
  };
  pages.page(path, fields, async ({ user }, query) => {
    const { status, age, cursor } = query;
    const { orders, nextCursor } = await user.ordering
      .reads(OrderService)
      .listOrders({ allBuyers: true, status, submitted: spanOf(age), cursor, pageSize: 25 });
    const paid = orders.filter((order) => order.status === OrderStatus.PAID).map(({ orderId }) => orderId);
    const body = (
      <>
        <Heading title="Orders" />
        <div class="filters">
          <form action={path} class="row">
            <Choice
              label="Status"
              name="status"
              value={`${status}`}
              options={[["0", "Any"], ...statuses.map((each) => [`${each}`, statusNames[each]] as const)]}
            />
            <Choice
              label="Age"
              name="age"
              value={age}
              options={[["", "Any"], ...Object.entries(ages).map(([key, { name }]) => [key, name] as const)]}
            />
            <button type="submit">Show</button>
          </form>
          {paid.length > 1 && <ShipForm ids={paid} label={`Ship these ${paid.length} paid orders`} />}
        </div>
        <Table
          wraps
          label="Orders"
          columns={["Order", "Status", "Placed", "Buyer", "Total", "Next step or reason"]}
          empty="No order fits."
        >
          {orders.map((order) => (
            <Row {...order} />
          ))}
        </Table>
        <Pager path={path} query={query} next={nextCursor} />
      </>
    );
    return { title: "Orders", section: path, body, refreshMs: 3000 };
  });

  // Shipping an order again changes nothing, so this is safe to repeat after a failure part of the way.
  pages.action("/console/ship", { orders: ticked(someId) }, async ({ user: { ordering } }, { orders }) => {
    if (orders.length === 0) throw new Trouble(400, "No order was chosen.");
    await Promise.all(
      orders.map(async (id) => {
        const { version } = await ordering.send(OrderContract, ShipOrderSchema, {}, { id });
        await ordering
          .reads(OrderService)
          .listOrders({ pageSize: 1, atLeast: { orderId: id, version } }, { timeoutMs: 2000 })
          .catch(unless("UNAVAILABLE"));
      }),
    );
    return { text: orders.length === 1 ? "The order is shipped." : `${orders.length} orders are shipped.` };
  });
}
