import { expect, test } from "vitest";
import { describeAudit } from "./audit.js";

test("one order and one violation are told in the singular", () => {
  expect(describeAudit({ orders: 1, violations: ["order o is still submitted"] })).toEqual([
    "Audit of 1 order: 1 violation.",
    "  order o is still submitted",
  ]);
});

test("a list that is cut says how much is left out", () => {
  const violations = Array.from({ length: 53 }, (_, index) => `order ${index} is still submitted`);
  expect(describeAudit({ orders: 53, violations }).slice(-2)).toEqual([
    "  order 49 is still submitted",
    "  and 3 more",
  ]);
});
