import type { VNode } from "preact";
import { StockService, type StockState } from "#gen/eshop/inventory/v1/stock_pb.js";
import { decimalOf } from "../../../shop/catalog/currency.js";
import type { Area } from "../http/area.js";
import { linkTo, someId } from "../http/fields.js";
import { Field, Form } from "../views/form.js";
import { Heading } from "../views/heading.js";
import { numberOf } from "../views/values.js";
import type { Operator } from "./operator.js";

const section = "/console/products";

/** With no id, it makes a new product. */
function Listing({ id, stock }: { id?: string; stock?: StockState }): VNode {
  return (
    <Form
      action={id ? "/console/product/list" : "/console/product/new"}
      class="card stack"
      values={id ? { id } : {}}
    >
      <h2>Listing</h2>
      {!id && <Field label="Id" name="id" maxLength={200} placeholder="camp-chair" required />}
      <Field label="Name" name="name" value={stock?.name} maxLength={300} required />
      <div class="row">
        <Field
          label="Price"
          name="price"
          value={stock?.price && decimalOf(stock.price)}
          placeholder="19.99"
          required
        />
        <Field
          label="Currency"
          name="currency"
          value={stock?.price?.currency ?? "USD"}
          maxLength={3}
          required
        />
      </div>
      <div class="row">
        <Field label="Brand" name="brand" value={stock?.brand} maxLength={100} />
        <Field label="Type" name="type" value={stock?.type} maxLength={100} />
      </div>
      <label class="field">
        <span>Description</span>
        <textarea name="description" rows={3} maxLength={5000}>
          {stock?.description}
        </textarea>
      </label>
      {!id && <Field label="Opening stock" name="stock" type="number" value={0} min={0} required />}
      <div class="row">
        <button type="submit" class="primary">
          {stock?.listed ? "Save" : "Put on sale"}
        </button>
        {stock?.listed && (
          <button type="submit" formaction="/console/product/delist" formnovalidate>
            Delist
          </button>
        )}
      </div>
    </Form>
  );
}

function Deliveries({ id, stock: { standingOrder } }: { id: string; stock: StockState }): VNode {
  return (
    <Form action="/console/product/standing-order" class="card stack" values={{ id }}>
      <h2>Standing order</h2>
      <p class="small quiet">
        A timer brings a supplier's delivery again and again. A ceiling of 0 means none.
      </p>
      <div class="row">
        <Field
          label="When (cron, UTC)"
          name="cron"
          value={standingOrder?.cron}
          placeholder="0 6 * * MON"
          required
        />
        <Field
          label="Units each time"
          name="quantity"
          type="number"
          value={standingOrder?.quantity}
          min={1}
          required
        />
        <Field
          label="Ceiling"
          name="ceiling"
          type="number"
          value={standingOrder?.ceiling ?? 0}
          min={0}
          required
        />
      </div>
      <div class="row">
        <button type="submit">Set</button>
        {standingOrder && (
          <button type="submit" formaction="/console/product/end-standing-order" formnovalidate>
            End
          </button>
        )}
      </div>
    </Form>
  );
}

export function addProduct(pages: Area<Operator>): void {
  pages.page("/console/product/new", {}, async () => ({
    title: "New product",
    section,
    body: (
      <>
        <Heading title="New product" />
        <div class="halves">
          <Listing />
        </div>
      </>
    ),
  }));

  pages.page("/console/product", { id: someId }, async ({ user }, { id }) => {
    const { available, ...found } = await user.inventory.reads(StockService).getStock({ productId: id });
    const stock = found.stock as StockState;
    const figures = {
      Available: available,
      "On hand": stock.onHand,
      Reserved: stock.reserved,
      Sold: stock.sold,
    };
    const body = (
      <>
        <Heading title={stock.name || id}>
          <span class="links">
            <span class={`badge ${stock.listed ? "good" : "bad"}`}>
              {stock.listed ? "On sale" : "Delisted"}
            </span>
            <code>{id}</code>
            <a href={linkTo("/console/history", { aggregate: "stock", id })}>Its history</a>
          </span>
        </Heading>
        <div class="halves">
          <Listing id={id} stock={stock} />
          <div class="stack">
            <Form action="/console/product/receive" class="card stack" values={{ id }}>
              <h2>Stock</h2>
              <dl class="figures">
                {Object.entries(figures).map(([name, count]) => (
                  <div>
                    <dt>{name}</dt>
                    <dd>{numberOf(count)}</dd>
                  </div>
                ))}
              </dl>
              <div class="row">
                <Field label="Units delivered" name="quantity" type="number" value="" min={1} required />
                <button type="submit">Receive</button>
              </div>
            </Form>
            <Deliveries id={id} stock={stock} />
          </div>
        </div>
      </>
    );
    return { title: stock.name || id, section, body };
  });
}
