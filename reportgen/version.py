"""The release number, alone so that reading it imports nothing."""

VERSION = "1.0.0"
