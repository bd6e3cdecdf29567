import { validate, version } from "uuid";
import { expect, test } from "vitest";
import { systemClock } from "../runtime/ports/clock.js";
import { idAfter, idsFrom, stableId } from "./ids.js";

const cause = "0194a1b2-c3d4-7000-8000-000000000000";

test("an id starts like its cause, and the rest depends on its parts alone", () => {
  const id = idAfter(cause, "a", 1);
  expect(id).toBe(`0194a1b2-c3${stableId("a", 1).slice(11)}`);
  expect(version(id)).toBe(8);
  expect(idAfter(cause, "a", 2)).not.toBe(id);
  expect(idsFrom(cause).next()).toMatch(/^0194a1b2-c3/);
});

test.each(["", "checkout-1", "0194A1B2-C3D4", "0194a1b2-c", "0194a1b2c3d4"])(
  "a cause that does not start like a UUID lends nothing: %j",
  (other) => {
    expect(idAfter(other, "a")).toBe(stableId("a"));
    expect(validate(stableId("a"))).toBe(true);
  },
);

test("a time-ordered id is a UUID of version 7 that starts with the time", () => {
  const before = Date.now();
  const ids = [systemClock.timeOrderedId(), systemClock.timeOrderedId()];
  expect(ids.map(version)).toEqual([7, 7]);
  expect(ids[0]).not.toBe(ids[1]);
  const time = Number.parseInt(ids[0].replace("-", "").slice(0, 12), 16);
  expect(time).toBeGreaterThanOrEqual(before);
  expect(time).toBeLessThanOrEqual(Date.now());
});
