import { fromBinary } from "@bufbuild/protobuf";
import { describe, expect, test, vi } from "vitest";
import {
  AddSchema,
  FillSchema,
  HoldSchema,
  MovedSchema,
  OpenSchema,
  ReleaseSchema,
  TakeSchema,
  TotalSchema,
} from "#gen/fixture/v1/fixture_pb.js";
import type { Decision } from "#gen/wow/v1/log_pb.js";
import { counterWeighing } from "../../fixtures/domain.fixture.js";
import { around, gateBefore } from "../../fixtures/faults.fixture.js";
import { back, bob, clerk, front } from "../../fixtures/services.fixture.js";
import { type Replica, useWorlds, type World } from "../../fixtures/world.fixture.js";
import { type Service, service } from "../../index.js";

const newWorld = useWorlds();
const asClerk = { as: clerk };
const times = <Value>(count: number, make: (index: number) => Value) =>
  Array.from({ length: count }, (_, index) => make(index));
const totalOf = ({ result }: Decision) => result && fromBinary(TotalSchema, result.value).total;
const movesOf = ({ events }: Decision) => events.map(({ value }) => fromBinary(MovedSchema, value));

/** A replica that beats once and hears no announcement, so only its appends can tell it of the other's. */
async function isolated(world: World, running: Service, settings = {}) {
  const replica = await world.start(running, { "wow.delivery.lease-ms": "2000000000", ...settings });
  replica.connection.deaf = true;
  return replica;
}

async function twoReplicas(running = front()) {
  const world = newWorld();
  return { world, one: await isolated(world, running), two: await isolated(world, running) };
}

/** Counts the rows that the database returns to a replica while it does something. */
async function rowsRead({ connection }: Replica, work: () => Promise<unknown>) {
  let count = 0;
  const undo = around(connection, "query", async (proceed) => {
    const rows = await proceed();
    count += rows.length;
    return rows;
  });
  await work();
  undo();
  return count;
}

test("all waiting commands share one append, and each is decided on those before it", async () => {
  const { send, ports } = await newWorld().start(front());
  const append = vi.spyOn(ports.log, "append");
  const [, ...adds] = await Promise.all([
    send("c", OpenSchema, {}),
    ...times(50, () => send("c", AddSchema, { amounts: [1] })),
  ]);
  expect(adds.map(totalOf)).toEqual(times(50, (index) => index + 1));
  expect(append).toHaveBeenCalledTimes(1);
});

describe("with two replicas on one log", () => {
  test("a command that last made an aggregate loads none, unless its next one turns out to exist", async () => {
    const { one, two } = await twoReplicas();
    await one.send("first", OpenSchema, {});
    await two.send("taken", OpenSchema, { start: 5 });
    const histories = vi.spyOn(one.ports.log, "histories");
    expect(await one.send("second", OpenSchema, {})).toMatchObject({ sequence: 1 });
    expect(histories).not.toHaveBeenCalled();
    await expect(one.send("taken", OpenSchema, {}, { as: bob })).rejects.toMatchObject({
      code: "PERMISSION_DENIED",
    });
    expect(totalOf(await one.send("taken", AddSchema, { amounts: [1] }))).toBe(6);
  });

  test("no commit, rejection, no-op or exception rests on a stale cache", async () => {
    const { one, two } = await twoReplicas();
    const fromOne = async (amounts: number[], throwsAt?: number) => {
      await two.send("c", AddSchema, { amounts: [10] });
      return totalOf(await one.send("c", AddSchema, { amounts, throwsAt }));
    };
    await one.send("c", OpenSchema, {});
    expect(await fromOne([1])).toBe(11);
    expect(await fromOne([-20])).toBe(1);
    expect(await fromOne([])).toBe(11);
    expect(await fromOne([], 11)).toBe(21);
  });

  test("an aggregate that was missing is found once the other has made it, with its owner", async () => {
    const { one, two } = await twoReplicas();
    for (const id of ["mine", "theirs"])
      expect((await one.send(id, AddSchema, {})).rejection?.code).toBe("NOT_FOUND");
    await two.send("mine", OpenSchema, { start: 3 });
    await two.send("theirs", OpenSchema, {}, asClerk);
    expect(totalOf(await one.send("mine", AddSchema, {}))).toBe(3);
    await expect(one.send("theirs", OpenSchema, {})).rejects.toThrow("belongs to another owner");
  });

  test("nobody is refused for the owner of a creation that was then discarded", async () => {
    const { one, two } = await twoReplicas();
    await one.send("c", AddSchema, {});
    await two.send("c", OpenSchema, { start: 3 });
    const answers = await Promise.allSettled([
      one.send("c", OpenSchema, {}, asClerk),
      one.send("c", AddSchema, { amounts: [1] }),
    ]);
    expect(answers).toMatchObject([{ reason: { code: "PERMISSION_DENIED" } }, { value: { version: 2 } }]);
  });

  test("an exception never rests on a pending decision that was then discarded", async () => {
    const { one, two } = await twoReplicas();
    await one.send("c", OpenSchema, {});
    const retried = () => one.send("c", AddSchema, { amounts: [1] });
    // Each of the first two rounds loses to the other replica, and reaches a total of 1 only on paper.
    let rounds = 0;
    around(one.ports.log, "append", async (proceed) => {
      if (++rounds <= 2) await two.send("c", AddSchema, { amounts: rounds === 1 ? [] : [10] });
      return proceed();
    });
    const answers = await Promise.all([retried(), one.send("c", AddSchema, { throwsAt: 1 })]);
    expect(answers.map(totalOf)).toEqual([11, 11]);
  });

  test("a conflict discards all of that aggregate's pending decisions, and no other's", async () => {
    const { one, two } = await twoReplicas();
    await Promise.all([one.send("fought", OpenSchema, {}), one.send("calm", OpenSchema, {})]);
    await two.send("fought", AddSchema, { amounts: [100] });
    const append = vi.spyOn(one.ports.log, "append");
    const answers = await Promise.all(
      ["fought", "calm", "fought", "calm"].map((id) => one.send(id, AddSchema, { amounts: [1] })),
    );
    expect(answers.map(totalOf)).toEqual([101, 1, 102, 2]);
    expect(append.mock.calls[1]?.[1].map(({ key }) => key)).toEqual(times(2, () => "acme/counter/fought"));
  });

  test("a request that reaches both at once is decided once", async () => {
    const { world, one, two } = await twoReplicas();
    const gates = [one, two].map(({ ports }) => gateBefore(ports.log, "append"));
    const answers = [one, two].map(({ send }) => send("", OpenSchema, {}, { requestId: "r" }));
    await Promise.all(gates.map(({ reached }) => reached));
    for (const gate of gates) gate.open();
    const [first, second] = await Promise.all(answers);
    expect(second).toEqual(first);
    expect(await world.decisions()).toEqual([first]);
  });

  test("one that loses every race still gets its turn", async () => {
    const { one, two } = await twoReplicas();
    await one.send("c", OpenSchema, {});
    let losses = 0;
    around(one.ports.log, "append", async (proceed) => {
      if (++losses > 10) throw new Error("it starves");
      await two.send("c", AddSchema, { amounts: [1] });
      return proceed();
    });
    expect(totalOf(await one.send("c", AddSchema, { amounts: [100] }))).toBe(100 + losses);
  });

  test("a race for few units gives out exactly those", async () => {
    const { one, two } = await twoReplicas(back);
    await one.send("s", FillSchema, { quantity: 5 }, asClerk);
    const answers = await Promise.all(
      times(50, (n) => (n % 2 ? one : two).send("s", HoldSchema, { partner: `${n}`, quantity: 1 }, asClerk)),
    );
    expect(answers.filter(({ rejection }) => !rejection)).toHaveLength(5);
  });

  test("an activity that the other changed after it was read is read again", async () => {
    const { one, two } = await twoReplicas(back);
    await one.send("s", FillSchema, { quantity: 5 }, asClerk);
    const gate = gateBefore(one.ports.log, "append");
    const hold = one.send("s", HoldSchema, { partner: "p", quantity: 1 }, asClerk);
    await gate.reached;
    await two.send("s", ReleaseSchema, { partner: "p" }, asClerk);
    gate.open();
    expect((await hold).rejection?.code).toBe("ALREADY_CANCELLED");
  });
});

describe("a replica that hears of the other's decisions", () => {
  /** The first holds every lease. */
  async function listening(world = newWorld()) {
    const one = await world.start(front(), { "wow.delivery.lease-ms": "2000000000" });
    const two = await isolated(world, front());
    const read = vi.spyOn(one.ports.log, "read");
    const heard = async (position: number) => {
      await two.ports.log.announce(position);
      await expect.poll(() => read.mock.settledResults.at(-1)?.value?.at(-1)?.position).toBe(position);
    };
    return { one, two, heard };
  }

  test("folds them, rejections too, so its next command loads nothing and meets no conflict", async () => {
    const { one, two, heard } = await listening();
    await two.send("c", OpenSchema, {});
    await two.send("c", AddSchema, { amounts: [2, 3] });
    expect((await two.send("c", AddSchema, { amounts: [-9] })).rejection?.code).toBe("BELOW_ZERO");
    await heard(3);
    const [loads, appends] = [vi.spyOn(one.ports.log, "histories"), vi.spyOn(one.ports.log, "append")];
    expect(totalOf(await one.send("c", AddSchema, { amounts: [1] }))).toBe(6);
    expect([loads.mock.calls.length, appends.mock.calls.length]).toEqual([0, 1]);
  });

  test("folds none of an aggregate whose beginning it has not seen", async () => {
    const world = newWorld();
    const earlier = await isolated(world, front());
    await earlier.send("c", OpenSchema, { start: 10 });
    await earlier.stop();
    const { one, two, heard } = await listening(world);
    await two.send("c", AddSchema, { amounts: [2] });
    await heard(2);
    expect(totalOf(await one.send("c", AddSchema, { amounts: [1] }))).toBe(13);
  });
});

describe("an activity", () => {
  test("is seen by the next command of the same batch, and by no other partner", async () => {
    const { send } = await newWorld().start(back);
    const [, , taken, other] = await Promise.all([
      send("s", FillSchema, { quantity: 5 }, asClerk),
      send("s", HoldSchema, { partner: "p", quantity: 2 }, asClerk),
      send("s", TakeSchema, { partner: "p" }, asClerk),
      send("s", ReleaseSchema, { partner: "q" }, asClerk),
    ]);
    expect(movesOf(taken)).toMatchObject([{ held: -2, taken: 2 }]);
    expect(other).toMatchObject({ events: [], rejection: undefined });
  });

  test("that is finished is still found after a restart", async () => {
    const world = newWorld();
    const first = await world.start(back);
    await first.send("s", FillSchema, { quantity: 5 }, asClerk);
    await first.send("s", ReleaseSchema, { partner: "p" }, asClerk);
    await first.crash();
    const late = await (await world.start(back)).send(
      "s",
      HoldSchema,
      { partner: "p", quantity: 1 },
      asClerk,
    );
    expect(late.rejection?.code).toBe("ALREADY_CANCELLED");
  });

  test("costs a command the same, however many others are open", async () => {
    const world = newWorld();
    const writer = await isolated(world, back);
    const costWith = async (open: number) => {
      const id = `with-${open}`;
      await writer.send(id, FillSchema, { quantity: open }, asClerk);
      await Promise.all(
        times(open, (n) => writer.send(id, HoldSchema, { partner: `${n}`, quantity: 1 }, asClerk)),
      );
      const cold = await isolated(world, back);
      const take = (partner: string) => () => cold.send(id, TakeSchema, { partner }, asClerk);
      return [await rowsRead(cold, take("0")), await rowsRead(cold, take("1"))];
    };
    expect(await costWith(40 + 20 * 32)).toEqual(await costWith(40));
  });
});

describe("a snapshot", () => {
  const weighing = (weight: number) => service({ context: "front", aggregates: [counterWeighing(weight)] });
  const current = async ({ send }: Replica) => totalOf(await send("c", AddSchema, {}));

  /** A counter with 600 commits, and rejections and no-ops among them. */
  async function longHistory() {
    const world = newWorld();
    const { send } = await isolated(world, weighing(1));
    await send("c", OpenSchema, {});
    await Promise.all(
      times(1000, (n) => send("c", AddSchema, { amounts: [[1], [-9999], [1, 1], [], [1]][n % 5] })),
    );
    return world;
  }

  test("bounds the load, and gives what a replay gives", async () => {
    const world = await longHistory();
    const load = async () => {
      const cold = await isolated(world, weighing(1));
      return rowsRead(cold, async () => expect(await current(cold)).toBe(800));
    };
    expect(await load()).toBeLessThan(40);
    await world.database.query(`delete from ${world.schema()}.snapshots`);
    expect(await load()).toBeGreaterThan(1000);
  });

  test("of another revision is ignored, and a new one is made", async () => {
    const world = await longHistory();
    expect(await current(await isolated(world, weighing(2)))).toBe(1600);
    const cold = await isolated(world, weighing(2));
    expect(await rowsRead(cold, async () => expect(await current(cold)).toBe(1600))).toBeLessThan(40);
    expect(await current(await isolated(world, weighing(1)))).toBe(800);
  });
});

test("the cache holds no more aggregates than its limit", async () => {
  const replica = await isolated(newWorld(), front(), { "wow.limits.cached-aggregates": "2" });
  for (const id of ["a", "b", "c"]) await replica.send(id, OpenSchema, { start: 1 });
  const histories = vi.spyOn(replica.ports.log, "histories");
  await replica.send("c", AddSchema, {});
  expect(histories).not.toHaveBeenCalled();
  expect(totalOf(await replica.send("a", AddSchema, {}))).toBe(1);
  expect(histories).toHaveBeenCalledTimes(1);
});

test("an aggregate whose history cannot be read fails alone", async () => {
  const { world, one, two } = await twoReplicas();
  await Promise.all([one.send("broken", OpenSchema, {}), one.send("whole", OpenSchema, {})]);
  await world.database.query(`update ${world.schema()}.decisions set record = '\\xff' where position = 1`);
  const answers = await Promise.allSettled(["broken", "whole"].map((id) => two.send(id, AddSchema, {})));
  expect(answers).toMatchObject([
    { reason: { message: expect.stringContaining("acme/counter/broken cannot be loaded") } },
    { value: { version: 1 } },
  ]);
});
