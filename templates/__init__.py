"""Jinja2 pages and sections, with their styles, script and fonts."""
