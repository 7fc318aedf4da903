"""The services of AURA Cortex and its command line. Nothing in this package is a public Python API."""
