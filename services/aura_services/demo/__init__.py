"""`aura demo`."""
