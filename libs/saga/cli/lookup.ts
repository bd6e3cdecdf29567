import { distance } from "fastest-levenshtein";
import { badInput } from "./cli-error.js";
import type { Connection } from "./connection.js";
import { askAll, type Services, unreachable } from "./services.js";

/** Something that a person can name. */
export interface Named {
  /** Its parts from the widest on, with dots between them: `ordering.order`. */
  readonly names: readonly [string, ...string[]];
}

function endsOf({ names }: Named): string[] {
  return names.flatMap((name) =>
    name
      .toLowerCase()
      .split(".")
      .map((_, index, parts) => parts.slice(index).join(".")),
  );
}

/** Finds what a name stands for. Its last parts are enough, in any letter case, unless they fit several things. */
export function lookUp<Item extends Named>(
  { down }: Services,
  what: string,
  wanted: string,
  items: readonly Item[],
): Item {
  const lower = wanted.toLowerCase();
  const namesOf = (some: readonly Item[]): string[] => some.map(({ names }) => names[0]);
  const exact = items.filter(({ names }) => names[0] === wanted);
  const fitting = exact.length > 0 ? exact : items.filter((item) => endsOf(item).includes(lower));
  if (fitting.length > 1) throw badInput(`"${wanted}" fits more than one ${what}:`, namesOf(fitting));
  if (fitting[0]) return fitting[0];
  if (down.length > 0) throw unreachable(down);
  const off = (item: Item): number => Math.min(...endsOf(item).map((end) => distance(end, lower)));
  const nearest = items.toSorted((one, other) => off(one) - off(other)).slice(0, 5);
  throw badInput(
    `there is no ${what} "${wanted}"${nearest[0] ? ". The nearest are:" : ""}`,
    namesOf(nearest),
  );
}

export function findContext(services: Services, wanted: string): Connection {
  const contexts = services.up.map((service) => ({ service, names: [service.context] as const }));
  return lookUp(services, "context", wanted, contexts).service;
}

/** The one context that is named, or else all. */
export function narrowed(services: Services, context: string | undefined): Services {
  return context === undefined ? services : { up: [findContext(services, context)], down: [] };
}

export function findAggregate(
  services: Services,
  wanted: string,
): { service: Connection; aggregate: string } {
  const aggregates = services.up.flatMap((service) =>
    service.manifest.aggregates.map(({ name }) => ({
      service,
      aggregate: name,
      names: [`${service.context}.${name}`] as const,
    })),
  );
  return lookUp(services, "aggregate type", wanted, aggregates);
}

export async function findSubscription(
  services: Services,
  wanted: string,
): Promise<{ service: Connection; subscription: string; kind: string }> {
  const subscriptions = await askAll(services, async (service) =>
    (await service.operations.listSubscriptions({})).subscriptions.map(({ name, kind }) => ({
      service,
      subscription: name,
      kind,
      names: [`${service.context}.${name}`] as const,
    })),
  );
  return lookUp(services, "subscription", wanted, subscriptions);
}
