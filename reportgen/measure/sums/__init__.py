"""The passes over rows that figures are made from, for all the groups at once."""
