import { expect, test } from "vitest";
import { AddSchema, OpenSchema } from "#gen/fixture/v1/fixture_pb.js";
import { Counter, opened } from "../../fixtures/domain.fixture.js";
import { around, outage } from "../../fixtures/faults.fixture.js";
import { useWorlds } from "../../fixtures/world.fixture.js";
import { type DecideScope, service } from "../../index.js";

const newWorld = useWorlds();

test("a decision that is made again gets the same ids, another request gets others, and its time is the stored one", async () => {
  const scopes: { ids: string[]; now: number }[] = [];
  function decide(_state, _command, { ids, now }: DecideScope) {
    scopes.push({ ids: [ids.next(), ids.next()], now });
    return [opened()];
  }
  const commandRules = new Map([...Counter.commandRules].map(([name, rule]) => [name, { ...rule, decide }]));
  const { send, ports } = await newWorld().start(
    service({ context: "front", aggregates: [{ ...Counter, commandRules }] }),
  );

  const mend = around(ports.log, "append", outage);
  await expect(send("c", OpenSchema, {}, { requestId: "r" })).rejects.toMatchObject({ code: "UNAVAILABLE" });
  mend();
  const { time } = await send("c", OpenSchema, {}, { requestId: "r" });
  await send("d", OpenSchema, {});
  const [first, again, other] = scopes;
  expect(again).toEqual({ ids: first.ids, now: time });
  expect(new Set([...again.ids, ...other.ids]).size).toBe(4);
});

test("a decision is refused by the size that it has, not by an estimate of it", async () => {
  const { send } = await newWorld().start(service({ context: "front", aggregates: [Counter] }));
  const add = (events: number) => send("c", AddSchema, { amounts: Array(events).fill(1) });
  await send("c", OpenSchema, {});
  expect((await add(5800)).events).toHaveLength(5800);
  await expect(add(6500)).rejects.toThrow(/the decision on Add has 28\d{4} bytes, and the limit is 262144/);
});
