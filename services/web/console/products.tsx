import { CatalogService } from "#gen/eshop/inventory/v1/catalog_pb.js";
import type { Area } from "../http/area.js";
import { linkTo, optionalText } from "../http/fields.js";
import { stocksOf } from "../products.js";
import { Choice, Field } from "../views/form.js";
import { Heading } from "../views/heading.js";
import { Pager, Table } from "../views/lists.js";
import { Picture } from "../views/picture.js";
import { numberOf, priceOf } from "../views/values.js";
import type { Operator } from "./operator.js";

export function addProducts(pages: Area<Operator>): void {
  const path = "/console/products";
  pages.page(
    path,
    { search: optionalText, delisted: optionalText, cursor: optionalText },
    async ({ user }, query) => {
      const { products, nextCursor } = await user.inventory
        .reads(CatalogService)
        .listProducts({ ...query, delisted: query.delisted !== "", pageSize: 20 });
      const stocks = await stocksOf(
        user,
        products.map(({ id }) => id),
      );
      const body = (
        <>
          <Heading title="Products" />
          <div class="filters">
            <form action={path} class="row">
              <Field label="Search" name="search" type="search" value={query.search} maxLength={100} />
              <Choice
                label="Listing"
                name="delisted"
                value={query.delisted}
                options={[
                  ["", "On sale"],
                  ["yes", "Delisted"],
                ]}
              />
              <button type="submit">Show</button>
            </form>
            <a class="button primary" href="/console/product/new">
              New product
            </a>
          </div>
          <Table
            label="Products"
            columns={["Product", "Price", "Available", "On hand", "Reserved", "Sold"]}
            empty="No product fits."
          >
            {products.map(({ id, name, price }) => {
              const { stock, available } = stocks.get(id) ?? {};
              return (
                <tr>
                  <td>
                    <a class="pictured" href={linkTo("/console/product", { id })}>
                      <Picture name={name} />
                      {name}
                    </a>
                  </td>
                  <td class="price">{priceOf(price)}</td>
                  {[available, stock?.onHand, stock?.reserved, stock?.sold].map((count) => (
                    <td>{count === undefined ? "–" : numberOf(count)}</td>
                  ))}
                </tr>
              );
            })}
          </Table>
          <Pager path={path} query={query} next={nextCursor} />
        </>
      );
      return { title: "Products", section: path, body };
    },
  );
}
