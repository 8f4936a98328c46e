"""The calls that clients, handles and episodes make to a server."""
