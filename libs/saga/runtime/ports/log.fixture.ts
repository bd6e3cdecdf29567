import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import type { Storage } from "./index.js";
import type { NewRow } from "./log.js";

const textOf = (bytes: Uint8Array | null | undefined) => bytes && Buffer.from(bytes).toString();

/** A row whose record reads `key@sequence`. */
export function row(key: string, sequence: number, more: Partial<NewRow> = {}): NewRow {
  const ids = { commandId: randomUUID(), flowId: randomUUID() };
  return {
    key,
    sequence,
    ...ids,
    partition: 3,
    hasEvents: true,
    record: Buffer.from(`${key}@${sequence}`),
    ...more,
  };
}

/** A log with its epoch, and shorthands to write and read it. */
export async function logOf({ log, coordination }: Storage) {
  const { epoch } = await coordination.heartbeat("reader", 0);
  return {
    log,
    epoch,
    append: (...rows: NewRow[]) => log.append(epoch, rows),
    all: async () => (await log.read(0, 1e9)).map(({ position, record }) => `${position} ${textOf(record)}`),
  };
}

/** What every log must do. `open` gives a new and empty one. */
export function logConformance(open: () => Promise<Storage>): void {
  const openLog = async () => logOf(await open());
  const activity = (partner: string, state: string, finished = false) => ({
    activity: { partner, state: Buffer.from(state), finished },
  });

  describe("a log", () => {
    test("numbers rows from 1 without gaps, and returns any bytes and keys unchanged", async () => {
      const { log, append, all } = await openLog();
      expect(await append(row("a", 1), row("b", 1), row("a", 2))).toEqual({ after: 0, refused: new Map() });
      expect(await all()).toEqual(["1 a@1", "2 b@1", "3 a@2"]);
      const record = Uint8Array.from({ length: 256 }, (_, byte) => byte);
      const keys = ["NULL", '{"a,b"}', "\\' é 🛒"];
      expect((await append(...keys.map((key) => row(key, 1, { record })))).after).toBe(3);
      const read = await log.read(3, 6);
      expect(read).toMatchObject(keys.map((key) => ({ key, sequence: 1, partition: 3 })));
      expect(Uint8Array.from(read[0]?.record ?? [])).toEqual(record);
    });

    test("refuses a stale row and a duplicate, with all that follow them in their aggregates alone", async () => {
      const { append, all } = await openLog();
      const first = row("a", 1);
      await append(first);
      const { refused } = await append(
        row("a", 1),
        row("b", 1),
        row("a", 2),
        row("b", 2, { commandId: first.commandId }),
        row("b", 3),
        row("ahead", 2),
        row("c", 1),
      );
      const [stale, duplicate, follows] = [
        [true, false],
        [false, true],
        [false, false],
      ].map(([stale, duplicate]) => ({ stale, duplicate }));
      expect(Object.fromEntries(refused)).toEqual({
        0: stale,
        2: follows,
        3: duplicate,
        4: follows,
        5: stale,
      });
      expect(await all()).toEqual(["1 a@1", "2 b@1", "3 c@1"]);
    });

    test("gives one of racing writers each sequence, and still leaves no gap", async () => {
      const { append, log } = await openLog();
      const results = await Promise.all(
        Array.from({ length: 12 }, (_, n) => append(row("hot", 1), row(`own-${n}`, 1))),
      );
      expect(results.filter(({ refused }) => refused.size === 0)).toHaveLength(1);
      expect((await log.read(0, 99)).map(({ position }) => position)).toEqual(
        Array.from({ length: 13 }, (_, n) => n + 1),
      );
    });

    test("takes nothing from another epoch", async () => {
      const { log, all } = await openLog();
      await expect(log.append("earlier", [row("a", 1)])).rejects.toMatchObject({ code: "UNAVAILABLE" });
      expect(await all()).toEqual([]);
    });

    test("takes the rows of a new epoch under its lock too", async () => {
      const storage = await open();
      const epoch = await storage.coordination.startEpoch();
      const { refused } = await storage.log.exclusively((writer) => writer.append(epoch, [row("a", 1)]));
      expect(refused.size).toBe(0);
      expect(await storage.log.read(0, 9)).toHaveLength(1);
    });

    test("keeps what was appended under its lock only if that work resolves", async () => {
      const { log, epoch, all } = await openLog();
      const failing = log.exclusively(async (writer) => {
        await writer.append(epoch, [row("lost", 1)]);
        throw new Error("changed its mind");
      });
      await expect(failing).rejects.toThrow("changed its mind");
      await log.exclusively((writer) => writer.append(epoch, [row("kept", 1)]));
      expect(await all()).toEqual(["1 kept@1"]);
    });

    test("starts a history at the nearest earlier snapshot of its revision, an empty one too", async () => {
      const { log, append } = await openLog();
      const snapshot = (state: string) => ({ snapshot: { revision: "r", state: Buffer.from(state) } });
      await append(
        row("a", 1),
        row("a", 2, snapshot("")),
        row("a", 3),
        row("a", 4, snapshot("four")),
        row("a", 5),
      );
      await append(row("a", 5, snapshot("refused")));
      const query = { key: "a", revision: "r", from: 1, upTo: 99 };
      const histories = await log.histories(
        [query, { ...query, upTo: 3 }, { ...query, key: "none" }, { ...query, revision: "other", from: 2 }],
        3,
      );
      expect(histories.map(({ snapshot, records }) => [textOf(snapshot), ...records.map(textOf)])).toEqual([
        ["four", "a@4", "a@5"],
        ["", "a@2", "a@3"],
        [undefined],
        [undefined, "a@2", "a@3", "a@4"],
      ]);
    });

    test("gives the latest activity of each aggregate and partner, and lists the open ones", async () => {
      const { log, append } = await openLog();
      await append(
        row("a", 1, activity("p", "tried")),
        row("a", 2, activity("q", "")),
        row("a", 3, activity("p", "done", true)),
        row("a", 4),
      );
      const wanted = ["a p", "b p", "a q", "a r"].map((each) => ({
        key: each.charAt(0),
        partner: each.charAt(2),
      }));
      expect((await log.activities(wanted)).map(textOf)).toEqual(["done", undefined, "", undefined]);
      expect(await log.openActivities(["a", "b"])).toEqual([{ key: "a", partner: "q" }]);
    });

    test("finds rows by command, and flows, keys and news within a tenant", async () => {
      const { log, append } = await openLog();
      const first = row("t/x/b", 1);
      const { flowId, commandId } = first;
      await append(
        first,
        row("t/x/a", 1, { flowId }),
        row("t/x/a", 2),
        row("t/xy/a", 1),
        row("t2/x/a", 1, { flowId }),
      );
      expect((await log.find([commandId, randomUUID()])).map(textOf)).toEqual(["t/x/b@1"]);
      expect((await log.flow(flowId, "t", 9)).map(({ key }) => key)).toEqual(["t/x/b", "t/x/a"]);
      expect(await log.keys("t/x/", "t/x/", 9)).toEqual(["t/x/a", "t/x/b"]);
      expect(await log.keys("t/x/", "t/x/a", 9)).toEqual(["t/x/b"]);
      expect([
        await log.hasAfter(0, "t"),
        await log.hasAfter(99, "t"),
        await log.hasAfter(0, "none"),
      ]).toEqual([true, false, false]);
    });

    test("announces its growth to its own listeners alone", async () => {
      const [own, other] = [(await open()).log, (await open()).log];
      const heard = new Set<number>();
      own.onAnnounce((head) => heard.add(head));
      await expect
        .poll(() =>
          other
            .announce(1)
            .then(() => own.announce(7))
            .then(() => [...heard]),
        )
        .toEqual([7]);
    });
  });
}
