"""What methods said about proteomes, and what follows from it."""
