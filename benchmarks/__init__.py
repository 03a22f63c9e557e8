"""Speed, as ratios to peers and floors. Run `python -m benchmarks --help`."""
