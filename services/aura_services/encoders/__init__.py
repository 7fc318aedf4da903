"""The small models that search uses: embedders and rerankers."""
