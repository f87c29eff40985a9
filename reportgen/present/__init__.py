"""Results to pages: findings in words, tables, charts, HTML, PDF and Markdown. Computes no statistics."""
