"""The registry: what methods there are and how well they do."""
