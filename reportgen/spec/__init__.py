"""From YAML or a dict to a checked spec that remembers its lines."""
