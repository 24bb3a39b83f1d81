"""Benchmarks, validations and ensembles: work that sets predictions beside a reference."""
