"""The process that runs loaded Python for a server. It keeps nothing between calls."""
