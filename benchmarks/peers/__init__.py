"""The servers that zerogym is measured beside."""
