"""Every conclusion that page 1 states, decided once. Each is a function of the results' own tables."""
