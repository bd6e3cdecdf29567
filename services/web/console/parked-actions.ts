import { type Retried, retryParked, type Selection } from "sagamesh/operations";
import { z } from "zod";
import { Trouble } from "../failures.js";
import type { Area, Outcome } from "../http/area.js";
import { someText, ticked } from "../http/fields.js";
import { numberOf } from "../views/values.js";
import { askEach, type Operator } from "./operator.js";
import { filterFields } from "./parked.js";

const choice = z.object({
  scope: z.enum(["ticked", "all"]),
  ids: ticked(z.string().regex(/^\w+\/\d{1,15}$/)),
  ...filterFields,
});

const outcomes: Record<Retried["outcome"], string> = {
  done: "done",
  failed: "failed again",
  held: "held behind work that failed again",
  paused: "waiting for a paused subscription",
  skipped: "skipped meanwhile",
  pending: "still being tried",
};

/** Acts on the chosen work of each service, and tells what became of it. `act` gives a word for each piece. */
async function onChosen(
  operator: Operator,
  { scope, ids, subscription, key, error }: z.output<typeof choice>,
  act: (selection: Selection) => Promise<(readonly [word: string, count: number])[]>,
): Promise<Outcome> {
  if (scope === "ticked" && ids.length === 0)
    throw new Trouble(400, "Tick some work first, or choose all of it.");
  const { answers, missing } = await askEach(operator, async (service) => {
    if (scope === "all") return act({ service, filter: { subscription, key, error } });
    const own = ids
      .filter((id) => id.startsWith(`${service.context}/`))
      .map((id) => BigInt(id.split("/")[1] as string));
    // An empty list of ids would pick everything.
    return own.length > 0 ? act({ service, filter: { ids: own } }) : [];
  });
  const counts = new Map<string, number>();
  for (const [word, count] of answers.flat())
    if (count > 0) counts.set(word, (counts.get(word) ?? 0) + count);
  const told =
    [...counts].map(([word, count]) => `${numberOf(count)} ${word}`).join(", ") || "No work fits any more";
  return {
    text: [`${told}.`, ...missing.map((context) => `The ${context} service did not answer.`)].join(" "),
    failed: missing.length > 0 || counts.has(outcomes.failed),
  };
}

export function addParkedActions(pages: Area<Operator>): void {
  pages.action("/console/parked/retry", choice.shape, (operator, chosen) =>
    onChosen(operator, chosen, async (selection) =>
      (await retryParked([selection], { waitMs: 10_000 })).map(({ outcome }) => [outcomes[outcome], 1]),
    ),
  );

  pages.action(
    "/console/parked/skip",
    { ...choice.shape, reason: someText },
    (operator, { reason, ...chosen }) =>
      onChosen(operator, chosen, async ({ service, filter }) => [
        ["skipped", Number((await service.operations.skipParked({ filter, reason })).count)],
      ]),
  );

  pages.action("/console/parked/unskip", choice.shape, (operator, chosen) =>
    onChosen(operator, chosen, async ({ service, filter }) => [
      ["parked again", Number((await service.operations.unskipParked({ filter })).count)],
    ]),
  );
}
