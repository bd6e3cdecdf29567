import { type DescMessage, fromBinary, toBinary } from "@bufbuild/protobuf";
import { expect, test, vi } from "vitest";
import * as pb from "#gen/fixture/v1/fixture_pb.js";
import { CommandEnvelopeSchema, ReceiptSchema } from "#gen/wow/v1/envelope_pb.js";
import { DecisionSchema } from "#gen/wow/v1/log_pb.js";
import { stableId } from "../../libs/saga/domain/ids.js";
import { Counter, Journal, Ledger } from "../../libs/saga/fixtures/domain.fixture.js";
import { useWorlds } from "../../libs/saga/fixtures/world.fixture.js";
import { saga, service } from "../../libs/saga/index.js";
import { effort, spoilt } from "./noise.fixture.js";

const newWorld = useWorlds();
const Published = { ...Counter, published: true };
const posts = { derives: [pb.PostSchema] };

/** An opened counter leads to a command, a receipt and an event on the broker, and each of those to a line. */
const posting = saga("Posting", (on) => ({
  post: on.event(Published, pb.OpenedSchema, posts, ({ ref }, context) =>
    context.command(ref.id, pb.PostSchema, { text: `command ${ref.id}` }),
  ),
  note: on.committed(pb.PostSchema, { derives: [pb.WriteSchema] }, ({ aggregateId }, context) =>
    context.command(pb.WriteSchema, { text: `receipt ${aggregateId}` }),
  ),
}));
const following = saga("Following", (on) => ({
  post: on.event(Published, pb.OpenedSchema, posts, ({ ref }, context) =>
    context.command(pb.PostSchema, { text: `event ${ref.id}` }),
  ),
}));
const front = service({
  context: "front",
  aggregates: [Published, Journal],
  peers: [Ledger],
  setup: () => ({ sagas: [posting] }),
});
const back = service({ context: "back", aggregates: [Ledger], setup: () => ({ sagas: [following] }) });

/** The field that makes a record a new one, and no duplicate whose content nobody looks at. */
const kinds: [string, DescMessage, (turn: number) => object][] = [
  ["back.commands", CommandEnvelopeSchema, (turn) => ({ requestId: `r${turn}` })],
  ["front.receipts", ReceiptSchema, (turn) => ({ commandId: stableId(`${turn}`) })],
  ["front.counter.events", DecisionSchema, (turn) => ({ epoch: `e${turn}` })],
];

test.each(kinds)(
  "spoilt records on %s stall nothing, and those between them take effect",
  async (name, schema, renamed) => {
    const world = newWorld();
    const settings = { "wow.delivery.attempts": "1" };
    const [near, far] = [await world.start(front, settings), await world.start(back, settings)];
    const spies = [near, far].map(({ ports }) => vi.spyOn(ports.broker, "send"));
    await near.send("model", pb.OpenSchema, {});
    await world.settled();
    const sent = spies.flatMap(({ mock }) => mock.calls).find(([topic]) => topic.endsWith(name));
    const [topic, [{ key, value: model }]] = sent as NonNullable<typeof sent>;

    const records = Array.from({ length: 6 * effort }, (_, round) => round).flatMap((round) => {
      const variant = (turn: number) =>
        toBinary(schema, { ...fromBinary(schema, model), ...renamed(round * 1000 + turn) });
      return spoilt(schema, model, round * 100, 1).map(
        (_, turn) => spoilt(schema, variant(turn), round * 100, 1)[turn] as Uint8Array,
      );
    });
    const ids = Array.from({ length: 20 }, (_, index) => `good${index}`);
    const share = Math.ceil(records.length / ids.length);
    for (const [index, id] of ids.entries()) {
      const odd = records.slice(index * share, (index + 1) * share);
      await Promise.all([
        near.send(id, pb.OpenSchema, {}),
        ...odd.map((value) => near.ports.broker.send(topic, [{ key, value }])),
      ]);
    }
    await world.settled();

    const lines = [...(await world.lines()), ...(await world.lines("back"))].filter((line) =>
      line.includes("good"),
    );
    expect(lines.sort()).toEqual(
      ids.flatMap((id) => [`command ${id}`, `receipt ${id}`, `event ${id}`]).sort(),
    );
    const parked = [...(await world.parked()), ...(await world.parked("back"))];
    expect(parked.length).toBeGreaterThan(10);
    expect(parked.filter(({ key, payload }) => key.includes("good") || payload === null)).toEqual([]);
    expect(world.logger.lines.filter(({ message }) => message.includes("outage"))).toEqual([]);
  },
);
