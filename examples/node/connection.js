import { connect } from "@nats-io/transport-node";

export const cortex = process.env.AURA_CORTEX ?? "default";

// The Node client does not take the user and password from the URL, so they are passed apart from it.
export function connectToAura() {
  const url = new URL(process.env.AURA_NATS_URL);
  return connect({ servers: url.host, user: decodeURIComponent(url.username), pass: decodeURIComponent(url.password) });
}
