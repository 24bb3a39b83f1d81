"""The registry's rules as plain values and functions, shared by the offline commands and the service."""
