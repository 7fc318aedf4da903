"""The requests of the client, area by area. Each is written once, and serves both clients."""
