"""Memories that are made from something else: documents and web searches."""
