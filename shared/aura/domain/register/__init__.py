"""The register: beliefs as a table, and questions across it."""
