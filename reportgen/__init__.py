"""Reports that tell the truth about a classifier."""
