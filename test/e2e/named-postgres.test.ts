import { expect, test } from "vitest";
import { freePort } from "../../deploy/local/servers/index.js";
import { npmRun, temporaryFolder } from "./commands.fixture.js";

test.each([
  ["mesh", "127.0.0.1"],
  ["demo", "localhost"],
])("%s names a --postgres server that is down, and not its password", async (name, host) => {
  const address = `${host}:${await freePort()}`;
  const url = `postgres://me:hunter2@${address}/postgres?password=hunter2`;
  const own = name === "mesh" ? ["--data", temporaryFolder()] : ["--mesh"];
  const { exitCode, all } = await npmRun(name, [...own, "--postgres", url, "--json"]);
  expect(all).toMatch(new RegExp(`PostgreSQL at ${address} .*ECONNREFUSED.*--postgres`));
  expect(all).not.toContain("hunter2");
  expect(exitCode).toBe(1);
});

test.each(["hunter/2", "1/hunter2"])(
  "a --postgres URL that the password %s spoils is not shown",
  async (password) => {
    const url = `postgres://localhost:${password}@127.0.0.1:1/postgres`;
    const { exitCode, all } = await npmRun("demo", ["--mesh", "--postgres", url]);
    expect(all).toContain("--postgres must be like");
    expect(all).not.toMatch(/hunter|localhost/);
    expect(exitCode).toBe(1);
  },
);
