"""Supervised ensembles, after Aßfalg et al. (APBC 2008).

All of it works on votes: a boolean array of proteins by members by classes, in which a member that abstains has no
true cell. `places` is true for each protein's observed classes, and one in k classes counts as 1/k in each.

`vote`, `tree` and `stack` each have `SETTINGS` to choose among, `fit`, which returns a model as JSON, and `scores`,
which gives each protein's support for each class from that model.
"""
