import { expect, onTestFinished, test, vi } from "vitest";
import { front } from "../fixtures/services.fixture.js";
import { jsonLogger } from "../telemetry/logger.js";
import { Host } from "./host.js";
import { runProcess } from "./run-process.js";
import { startEmbedded } from "./start-embedded.js";
import { startService } from "./start-service.js";

const closeCache = vi.hoisted(() => vi.fn(async () => undefined));
vi.mock("../redis/redis-cache.js", () => ({ redisCache: () => ({ close: closeCache }) }));

test("a second signal, as npm passes on after Ctrl-C, does not cut a process's stop short", async () => {
  const on = vi.spyOn(process, "on").mockReturnValue(process);
  const exit = vi.spyOn(process, "exit").mockReturnValue(undefined as never);
  onTestFinished(() => void vi.restoreAllMocks());
  let finish = () => {};
  const stop = vi.fn(async () => {}).mockReturnValueOnce(new Promise((resolve) => (finish = resolve)));
  const logger = jsonLogger("test", { level: "error" });
  await runProcess("test", async () => ({ logger, start: async () => {}, stop }));

  const interrupt = on.mock.calls.find(([name]) => name === "SIGINT")?.[1] as (signal: string) => unknown;
  const interrupts = [interrupt("SIGINT"), interrupt("SIGINT")];
  expect(stop).toHaveBeenCalledOnce();
  expect(exit).not.toHaveBeenCalled();
  finish();
  await Promise.all(interrupts);
  expect(exit).toHaveBeenCalledWith(0);
});

test("a second stop of embedded services waits for the first", async () => {
  const stopHost = vi.spyOn(Host.prototype, "stop");
  onTestFinished(() => stopHost.mockRestore());
  const running = await startEmbedded({ services: [front()], secret: "s".repeat(32) });
  onTestFinished(running.stop);
  void running.stop();
  await running.stop();
  expect(stopHost.mock.settledResults).toEqual([{ type: "fulfilled", value: undefined }]);
});

test("a service whose settings do not fit it leaves no connection to Redis", async () => {
  const servers = { "wow.database.url": "postgresql://127.0.0.1/none", "wow.redis.url": "redis://127.0.0.1" };
  await expect(startService(front(), servers)).rejects.toMatchObject({ code: "INVALID_CONFIGURATION" });
  expect(closeCache).toHaveBeenCalledOnce();
});
