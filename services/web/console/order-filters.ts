import { type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { type OrderStatus, OrderStatusSchema } from "#gen/eshop/ordering/v1/order_pb.js";

const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];

export const ages: Readonly<Record<string, { name: string; leastMs?: number; mostMs?: number }>> = {
  minute: { name: "Under a minute", mostMs: minute },
  hour: { name: "A minute to an hour", leastMs: minute, mostMs: hour },
  day: { name: "An hour to a day", leastMs: hour, mostMs: day },
  older: { name: "Over a day", leastMs: day },
};

export const statuses: readonly OrderStatus[] = OrderStatusSchema.values
  .map(({ number }) => number)
  .filter(Boolean);

export function spanOf(age: string): { from?: Timestamp; before?: Timestamp } {
  const ago = (ms: number | undefined): Timestamp | undefined =>
    ms ? timestampFromMs(Date.now() - ms) : undefined;
  return { from: ago(ages[age]?.mostMs), before: ago(ages[age]?.leastMs) };
}
