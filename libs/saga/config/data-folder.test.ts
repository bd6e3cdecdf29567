import { appendFileSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { developmentSecret, secretFileIn } from "./data-folder.js";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, writeFileSync: vi.fn(fs.writeFileSync) };
});

test.each(["before", "after"])(
  "two that start on a new folder get one secret, if the second comes just %s the first opens its file",
  (moment) => {
    const folder = mkdtempSync(join(tmpdir(), "sagamesh-secret-"));
    vi.stubEnv("WOW_AUTH_SECRET", undefined);
    onTestFinished(() => {
      vi.unstubAllEnvs();
      rmSync(folder, { recursive: true });
    });
    let second: string | undefined;
    vi.mocked(writeFileSync).mockImplementationOnce((file, content, options) => {
      if (moment === "before") second = developmentSecret(folder);
      writeFileSync(file, "", options);
      if (moment === "after") second = developmentSecret(folder);
      appendFileSync(file, content as string);
    });

    const first = developmentSecret(folder);
    expect(first).toMatch(/^[0-9a-f]{64}$/);
    expect(second).toBe(first);
    expect(readdirSync(folder)).toEqual(["auth-secret"]);
    expect(statSync(secretFileIn(folder)).mode & 0o777).toBe(0o600);
  },
);
