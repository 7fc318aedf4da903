"""What every face and service may ask the cortex to do. Each decides, then appends."""
