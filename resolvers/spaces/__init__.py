"""Spaces: who is in them, what is published to them, and their end."""
