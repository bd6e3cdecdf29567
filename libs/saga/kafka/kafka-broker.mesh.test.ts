import kafkajs, { type Admin } from "kafkajs";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { type Kafka, startKafka } from "../../../deploy/local/servers/index.js";
import { loadConfig } from "../config/load.js";
import { Gate, recordingLogger } from "../fixtures/faults.fixture.js";
import { useFolders } from "../fixtures/folder.fixture.js";
import { brokerConformance, lagOf, topicOn } from "../runtime/ports/broker.fixture.js";
import { kafkaClient } from "./client.js";
import { kafkaBroker } from "./kafka-broker.js";
import { TopicAdmin } from "./topic-admin.js";

const newFolder = useFolders();
const patiently = { timeout: 90_000 };
let server: Kafka;
beforeAll(async () => {
  server = await startKafka({ folder: newFolder() });
});
afterAll(() => server?.kill());

const settings = (more = {}) =>
  loadConfig({ WOW_KAFKA_BOOTSTRAP_SERVERS: server.bootstrapServers, ...more }).kafka;

/** Like the runtime, it sends again after an outage: a new topic has no leader for a moment. */
function open(more = {}) {
  const logger = recordingLogger();
  const once = kafkaBroker(settings(more), "test", logger);
  onTestFinished(() => once.close());
  const made = new Map<string, Promise<unknown>>();
  const send: typeof once.send = async (topic, records) => {
    if (!made.has(topic))
      made.set(
        topic,
        vi.waitFor(() => once.send(topic, records), patiently),
      );
    else await made.get(topic)?.then(() => once.send(topic, records));
    await made.get(topic);
  };
  return { ...once, send, once, lines: logger.lines };
}

async function openAdmin(): Promise<Admin> {
  const admin = kafkaClient(settings(), "test", recordingLogger()).admin();
  onTestFinished(() => admin.disconnect());
  await admin.connect();
  return admin;
}

brokerConformance(open);

test("an idle connection arms no timers", async () => {
  await (await openAdmin()).listTopics();
  const realTimeout = setTimeout;
  const armed = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => armed.mockRestore());
  for (let turn = 0; turn < 50; turn++) await new Promise((resolve) => realTimeout(resolve, 1));
  expect(armed.mock.calls.length).toBeLessThan(5);
});

test("the replicas of a group share a topic, and one takes over when the other stops", async () => {
  const { send, read } = topicOn(open());
  const [first, second] = [read(), read()];
  let keys = 0;
  const sendOne = () => send(`${++keys}`, `${keys}`);
  await expect
    .poll(() => sendOne().then(() => first.texts.length * second.texts.length), patiently)
    .toBeGreaterThan(0);
  await first.consumer.stop(600_000);
  for (let more = 0; more < 20; more++) await sendOne();
  await expect.poll(() => new Set([...first.texts, ...second.texts]).size, patiently).toBe(keys);
});

test("a batch that ends after its partition has moved does not set the group's offset back", async () => {
  const { send, read } = topicOn(open());
  const sendAll = (text: string) => Promise.all([..."abcdefghijklmnop"].map((key) => send(text, key)));
  const [slow, taken] = [new Gate(), new Set<string>()];
  await sendAll("early");
  const first = read({}, (text) => taken.add(text) && text === "early" && slow.pass());
  await expect.poll(() => taken.size, patiently).toBe(1);
  const second = read();
  await expect.poll(() => second.texts.length, patiently).toBeGreaterThan(0);
  await sendAll("late");
  const finished = async () => (await second.consumer.progress()).filter(({ done, end }) => done === end);
  await expect.poll(finished, patiently).toHaveLength(2);
  slow.open();
  await expect.poll(() => lagOf(first.consumer), { timeout: 20_000 }).toBe(0);
});

test("a TypeError in a handler stops no consumer, and its record is not forgotten", async () => {
  const { send, read } = topicOn(open());
  await send("bad");
  const { texts, consumer } = read({}, (text) => text === "bad" && Promise.reject(new TypeError("no")));
  await send("good");
  await expect.poll(() => texts).toEqual(["good"]);
  await consumer.stop(600_000);
  expect(await lagOf(consumer)).toBe(2);
});

test("an offset out of range is reported, and jumps over no record that exists", async () => {
  const [broker, admin] = [open(), await openAdmin()];
  const { topic, send, read } = topicOn(broker);
  for (const text of ["read", "expired", "kept"]) await send(text);
  const offsets = await vi.waitFor(() => admin.fetchTopicOffsets(topic), patiently);
  const { partition = 0 } = offsets.find(({ high }) => high === "3") ?? {};
  await admin.setOffsets({ groupId: topic, topic, partitions: [{ partition, offset: "1" }] });
  await admin.deleteTopicRecords({ topic, partitions: [{ partition, offset: "2" }] });
  const { texts } = read();
  await expect.poll(() => texts).toEqual(["kept"]);
  expect(broker.lines).toContainEqual(expect.objectContaining({ level: "error", topic }));
});

test("topics are made only where that is allowed, and an event stream keeps everything", async () => {
  await expect(topicOn(open({ WOW_KAFKA_CREATE_TOPICS: "false" }).once).send("a")).rejects.toThrow(
    "does not exist: make it, or set wow.kafka.create-topics",
  );
  const { topic, send } = topicOn(open(), "events");
  await send("a");
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topic, configNames: ["retention.ms"] }];
  expect(await (await openAdmin()).describeConfigs({ resources, includeSynonyms: false })).toMatchObject({
    resources: [{ configEntries: [{ configValue: "-1" }] }],
  });
});

test("sends that overlap look for their topic once, and a missing topic fails no other", async () => {
  const { topic, send } = topicOn(open());
  await send("made");
  const { once } = open({ WOW_KAFKA_CREATE_TOPICS: "false" });
  const ensure = vi.spyOn(TopicAdmin.prototype, "ensure");
  onTestFinished(() => ensure.mockRestore());
  const missing = `${topic}.missing`;
  const outcomes = await Promise.allSettled(
    [missing, topic, missing, topic].map((each) =>
      once.send(each, [{ key: "key", value: Buffer.from("a") }]),
    ),
  );
  expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "fulfilled", "rejected", "fulfilled"]);
  expect(ensure.mock.calls).toEqual([[missing], [topic]]);
});

test("a crash of Kafka is an outage, after which sending and reading go on by themselves", async () => {
  const broker = open();
  const { send, read } = topicOn(broker);
  await send("before");
  const { texts, consumer } = read();
  await expect.poll(() => texts).toEqual(["before"]);

  await server.kill();
  await expect(send("refused")).rejects.toMatchObject({ code: "UNAVAILABLE" });
  await expect(consumer.progress()).rejects.toMatchObject({ code: "UNAVAILABLE" });
  await server.start();
  await vi.waitFor(() => send("after"), patiently);
  await expect.poll(() => new Set(texts), patiently).toEqual(new Set(["before", "after"]));
});
