"""Files on this machine and in object stores, and which of them make up a table."""
