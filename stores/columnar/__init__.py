"""Rows as numpy columns and postings, in memory or mapped from files. Both engines filter and count with it."""
