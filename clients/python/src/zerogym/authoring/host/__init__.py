"""The process that runs loaded Python for a server. It holds the objects of open episodes."""
