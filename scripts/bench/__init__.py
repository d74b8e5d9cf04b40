"""What tracing costs. Each benchmark is a row of BENCHMARKS in __main__.py."""
