"""What `init` makes of a file that has no spec yet."""
