"""The MCP face: a few tools on top of the Python client."""
