import { describe, expect, onTestFinished, test } from "vitest";
import { launch, sagamesh } from "./shop.fixture.js";

function startLoad(seconds: number) {
  const running = launch(["load", "--seconds", `${seconds}`, "--clients", "1"]);
  onTestFinished(() => void running.kill("SIGKILL"));
  let output = "";
  running.stdout.on("data", (chunk) => {
    output += chunk;
  });
  return { running, prints: (text: string) => expect.poll(() => output).toContain(text) };
}

/** The audit waits for every subscription, so a paused one keeps it going. */
async function holdAudit() {
  expect((await sagamesh(["pause", "Tally"])).exitCode).toBe(0);
  onTestFinished(async () => void (await sagamesh(["resume", "Tally"])));
}

describe("Ctrl-C in sagamesh load", () => {
  test("stops the load and goes on to the audit, also when npm passes it on again", async () => {
    const { running, prints } = startLoad(600);
    await prints("checkouts in tenant");
    running.kill("SIGINT");
    running.kill("SIGINT");
    const { exitCode, stdout } = await running;
    expect(stdout).toContain("every invariant holds");
    expect(exitCode).toBe(0);
  });

  test("ends the audit", async () => {
    await holdAudit();
    const { running, prints } = startLoad(1);
    await prints("failed calls");
    running.kill("SIGINT");
    expect((await running).exitCode).toBe(130);
  });

  test("ends the audit of a load that it has stopped", async () => {
    await holdAudit();
    const { running, prints } = startLoad(600);
    await prints("checkouts in tenant");
    running.kill("SIGINT");
    await prints("failed calls");
    // One that follows the first closely counts as the same.
    await expect.poll(() => running.kill("SIGINT")).toBe(false);
    expect((await running).exitCode).toBe(130);
  });
});
