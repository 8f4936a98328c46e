"""What the adapters of all trainers share: tasks as rows, and the play of a row."""
