"""The choosing and arithmetic behind the sections. Their words are in `templates/content/`."""
