"""One module a section: its `section(facts)`, and its `answer(facts)` if page 1 asks about it."""
