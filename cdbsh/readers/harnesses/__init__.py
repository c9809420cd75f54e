"""Frameworks that run agents for benchmarks and evaluations."""
