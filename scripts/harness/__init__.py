"""What the end-to-end tests, the checks on real builds and the benchmarks have in common."""
