// Follows the audit stream, and resumes where it stopped: node subscriber.js
import { AckPolicy, jetstreamManager } from "@nats-io/jetstream";
import { connectToAura, cortex } from "./connection.js";

const connection = await connectToAura();
const manager = await jetstreamManager(connection);
const name = `node-example-${cortex}`;
await manager.consumers.add("AURA_AUDIT", {
  durable_name: name,
  filter_subject: `aura.audit.${cortex}.>`,
  ack_policy: AckPolicy.Explicit,
});
const consumer = await manager.jetstream().consumers.get("AURA_AUDIT", name);
for await (const message of await consumer.consume()) {
  const event = message.json(); // a CloudEvent, delivered at least once: its `id` tells a repeat
  console.log(event.type, event.data.position);
  message.ack();
}
