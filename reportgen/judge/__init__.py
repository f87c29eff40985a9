"""From figures to conclusions: the verdicts of checks, and findings."""
