"""Real pools under real faults. The tests run it briefly, and benchmarks/ at length."""
