"""Results to words, charts, HTML and PDF. Computes no statistics."""
