"""Every write to the registry. The admin, the API, commands and jobs all call these."""
