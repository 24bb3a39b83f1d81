"""From files as they were sent to the runs that a proteome holds."""
