"""A simulated watchtower camera, for the demo, tests and load runs. Never for accuracy."""
