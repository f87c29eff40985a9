"""The column of dates or times."""
