"""The generators of the reasoning-gym library as task families. Only its modules import the library."""
