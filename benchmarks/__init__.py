"""Times promptc beside its peers. Run `python -m benchmarks --help`."""
