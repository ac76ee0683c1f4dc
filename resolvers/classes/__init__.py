"""Declaring classes, and writing and reading their objects as Weaviate's REST routes do."""
