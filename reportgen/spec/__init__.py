"""The YAML spec: its keys, and how it is read and checked."""
