import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase, type Servers, startServers } from "../../deploy/local/servers/index.js";
import { npmRun, temporaryFolder } from "./commands.fixture.js";
import { query } from "./postgres.fixture.js";

test("the demo leaves a mesh's databases and topics alone, and drops its own databases", async () => {
  const servers = await startServers({
    folder: temporaryFolder(),
    except: { redis: "none", jaeger: "none" },
  });
  onTestFinished(servers.stop);
  const { postgres, kafka } = servers as Required<Servers>;
  const server = postgres.url("postgres");
  const ordering = await createDatabase(server, "sagamesh_ordering");

  const named = ["--postgres", server, "--kafka", kafka.bootstrapServers];
  const { exitCode, all } = await npmRun("demo", ["--mesh", ...named]);
  expect(exitCode, all).toBe(0);

  expect(await query(ordering, "select from pg_stat_user_tables")).toEqual([]);
  expect(await query(server, "select datname from pg_database where datname like 'sagamesh%'")).toEqual([
    { datname: "sagamesh_ordering" },
  ]);
  const admin = new kafkajs.Kafka({
    brokers: [kafka.bootstrapServers],
    logLevel: kafkajs.logLevel.NOTHING,
  }).admin();
  await admin.connect();
  const topics = await admin.listTopics().finally(() => admin.disconnect());
  expect(topics).toContainEqual(expect.stringMatching(/^wow_tmp_\w+\.inventory\.commands$/));
  expect(topics.filter((topic) => topic.startsWith("wow."))).toEqual([]);
});
