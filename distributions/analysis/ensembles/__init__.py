"""Ensembles and rules on a protein table: the members' votes, the choice of members, and the calls that follow."""
