import { expect, test, vi } from "vitest";
import { Gate } from "../fixtures/faults.fixture.js";
import { allEnded, inTurn } from "./promises.js";

test("work that fails is reported only once the rest has ended", async () => {
  const gate = new Gate();
  const settled = vi.fn();
  const all = allEnded([Promise.reject(new Error("first")), gate.pass()]);
  all.catch(settled);
  await new Promise(setImmediate);
  expect(settled).not.toHaveBeenCalled();
  gate.open();
  await expect(all).rejects.toThrow("first");
  await expect(allEnded([])).resolves.toBeUndefined();
});

test("items take turns, and none starts after a failure", async () => {
  const steps: string[] = [];
  const done = inTurn(["a", "b", "c"], async (item) => {
    steps.push(`start ${item}`);
    await new Promise(setImmediate);
    if (item === "b") throw new Error("b failed");
    steps.push(`end ${item}`);
  });
  await expect(done).rejects.toThrow("b failed");
  expect(steps).toEqual(["start a", "end a", "start b"]);
});
