"""The keys of a spec, with every shorthand written out. Their docstrings are an editor's help texts."""
