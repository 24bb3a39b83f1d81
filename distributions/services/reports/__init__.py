"""The data of each view in which people look at numbers. The admin and REST both read it here."""
