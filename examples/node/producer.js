// Publishes one signal: eval "$(aura env)"; npm install; node producer.js
import { jetstream } from "@nats-io/jetstream";
import { connectToAura, cortex } from "./connection.js";

const connection = await connectToAura();
// With an id, it is safe to send again.
const signal = { id: "crm/lease-9/1", origin: "crm", claims: [{ subject: "Lease 9", predicate: "floor", value: 3 }] };
await jetstream(connection).publish(`aura.signals.${cortex}`, JSON.stringify(signal));
console.log("stored durably");
await connection.drain();
