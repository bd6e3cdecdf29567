import { expect, test, vi } from "vitest";
import { Gate } from "../fixtures/faults.fixture.js";
import { batched } from "../index.js";
import { batchedWrites } from "./batched.js";

test("one batch is in flight at a time, and the next holds all that arrived meanwhile", async () => {
  const gate = new Gate();
  const run = vi.fn((items: number[]) => gate.pass().then(() => items.map((item) => -item)));
  const call = batched(run);
  const first = call(1);
  await gate.reached;
  const second = call(2);
  await new Promise(setImmediate);
  const third = call(3);
  gate.open();
  expect(await Promise.all([first, second, third])).toEqual([-1, -2, -3]);
  expect(run.mock.calls).toEqual([[[1]], [[2, 3]]]);
});

test("a batch stays within its weight, an item above it goes alone, and a failure spoils only its batch", async () => {
  const batches: number[][] = [];
  const run = async (items: number[]) => {
    batches.push(items);
    if (items.includes(9)) throw new Error("too heavy");
  };
  const answers = await Promise.allSettled(
    [2, 3, 9, 4, 2].map(batched(run, { limit: 5, weigh: (item) => item })),
  );
  expect(batches).toEqual([[2, 3], [9], [4], [2]]);
  expect(answers.map(({ status }) => status === "rejected")).toEqual([false, false, true, false, false]);
});

test("the writes of a batch share one outcome, and one that throws at once does not stop the next", async () => {
  const run = vi.fn((items: number[]) => {
    if (items.includes(1)) throw new Error("refused");
    return Promise.resolve();
  });
  const [one, two, three] = [1, 2, 3].map(batchedWrites(run, { limit: 2 }));
  expect(two).toBe(one);
  await expect(one).rejects.toThrow("refused");
  await three;
  expect(run.mock.calls).toEqual([[[1, 2]], [[3]]]);
});
