"""What can be learned of code without running it."""
