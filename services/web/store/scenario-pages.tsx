import { randomBytes } from "node:crypto";
import type { VNode } from "preact";
import { z } from "zod";
import { notFound } from "../failures.js";
import type { Area } from "../http/area.js";
import { linkTo } from "../http/fields.js";
import type { WebOptions } from "../options.js";
import type { Users } from "../users.js";
import { Form } from "../views/form.js";
import { Heading } from "../views/heading.js";
import { Tabs } from "../views/lists.js";
import { Picture } from "../views/picture.js";
import type { Buyer, Guest } from "./guest.js";
import { orderPage } from "./order-page.js";
import { checkoutsOf } from "./own-order.js";
import { type Scenario, scenarios, scenarioTenantOf } from "./scenarios.js";

const parts = { buyer: "Your order", rival: "The rival's order" } as const;

function Scenarios(): VNode {
  return (
    <>
      <Heading title="See it go wrong">
        A saga is a chain of small transactions, each in one service. When a link fails, further transactions
        undo the earlier ones. Each scenario places a real order through the real services, and leaves your
        basket alone.
      </Heading>
      <ul class="scenarios">
        {Object.entries(scenarios).map(([name, { title, picture, story }]) => (
          <li class="product">
            <Picture name={picture} />
            <h2>{title}</h2>
            <p class="quiet">{story}</p>
            <Form action={`/scenarios/${name}`} leaves>
              <button type="submit" class="primary" aria-label={`Play: ${title}`}>
                Play
              </button>
            </Form>
          </li>
        ))}
      </ul>
    </>
  );
}

export function addScenarios(store: Area<Guest>, users: Users, options: WebOptions): void {
  const tenant = scenarioTenantOf(options.tenant);
  const name = z.enum(Object.keys(scenarios) as (keyof typeof scenarios)[]);

  /** A run's buyers are named after the guest, so no other guest can be them. */
  async function buyerOf(guest: Guest, run: string, part: keyof typeof parts): Promise<Buyer> {
    const id = `${guest.id}.${run}.${part}`;
    return { tenant, id, user: await users.buyer(tenant, id) };
  }

  store.page("/scenarios", {}, async () => ({
    title: "Scenarios",
    section: "/scenarios",
    body: <Scenarios />,
  }));

  store.action("/scenarios/:name", { name }, async (guest, fields) => {
    const run = randomBytes(6).toString("hex");
    const [buyer, rival] = [await buyerOf(guest, run, "buyer"), await buyerOf(guest, run, "rival")];
    await scenarios[fields.name].play({
      staff: await users.staff(tenant),
      buyer: buyer.user,
      rival: rival.user,
      run,
    });
    return { to: `/scenarios/${fields.name}/${run}` };
  });

  const fields = {
    name,
    run: z.string().regex(/^[\da-f]{12}$/),
    part: z.enum(["buyer", "rival"]).default("buyer"),
  };
  store.page("/scenarios/:name/:run", fields, async (guest, { name, run, part }) => {
    const { title, story, moral, hasRival }: Scenario = scenarios[name];
    const buyer = await buyerOf(guest, run, part);
    const [checkout] = await checkoutsOf(buyer, await users.staff(tenant));
    if (!checkout) throw notFound;
    const tabs = Object.entries(parts).map(([each, text]) => ({
      href: linkTo(`/scenarios/${name}/${run}`, { part: each }),
      text,
      current: each === part,
    }));
    const intro = (
      <div class="intro">
        <p>
          <strong>{story}</strong> {moral}
        </p>
        <Form action={`/scenarios/${name}`} leaves>
          <button type="submit" class="small">
            Play again
          </button>
        </Form>
        {hasRival && <Tabs label="Orders in this race" tabs={tabs} />}
      </div>
    );
    return orderPage(buyer, checkout.orderId, { users, options, scenario: { title, intro } });
  });
}
