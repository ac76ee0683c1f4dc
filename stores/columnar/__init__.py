"""Rows in memory, as numpy columns and postings. Both engines filter and count with it."""
