"""One zip archive with the database and the stored files.

`manifest.json` names the migrations that the database had. `tables/` has a file for each table, with a JSON list on
each line: first the names of its columns, then its rows. `files/` has the stored files, each under its row's id.

Both directions use the models as they were at those migrations, so they need no list of models, and a later release
restores an archive by migrating it as it would any older database. So a migration that has been released must stay,
unsquashed.
"""
