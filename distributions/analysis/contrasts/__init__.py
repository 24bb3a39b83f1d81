"""Is a class's share larger here than there? Two proteomes, a list against the rest, or two groups of proteomes."""
