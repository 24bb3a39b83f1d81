"""The registry's REST calls, and what all REST calls share."""
