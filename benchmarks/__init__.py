"""waymind beside its peers. Run `python -m benchmarks MAPS`; docs/performance.md has the method."""
