"""Estimators, intervals, distances and ensembles."""
