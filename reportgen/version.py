"""The release number, alone so that reading it imports nothing."""

VERSION = "3.0.0"
