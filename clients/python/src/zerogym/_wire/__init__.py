"""How requests reach a server and how replies come back."""
