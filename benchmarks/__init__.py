"""What Plumewatch costs to run. docs/performance.md has the method and the figures."""
