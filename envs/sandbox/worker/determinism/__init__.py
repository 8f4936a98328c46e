"""What makes a run repeat: a seeded clock and randomness, and no addresses."""
