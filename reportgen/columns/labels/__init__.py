"""Columns of classes: labels, predictions and logged decisions."""
