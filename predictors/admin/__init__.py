"""The admin's foundation, and its pages for the registry itself."""
