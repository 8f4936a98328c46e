"""The two sides of a trial: the player, which runs a policy's program, and the judge, which tests it."""
