"""Rules about what the cortex knows: evidence, documents, amendments and links."""
