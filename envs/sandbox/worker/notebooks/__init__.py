"""Workers that keep their variables from one call to the next."""
