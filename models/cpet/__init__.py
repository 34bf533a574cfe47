"""Exercise tests: what one says about a person, and classifiers for research."""
