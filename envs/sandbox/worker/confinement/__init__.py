"""What the kernel lets a worker do: which system calls, and which files."""
