"""The engine for many machines: rows in Weaviate, and the transactions that it lacks in the record store."""

import warnings

with warnings.catch_warnings():  # Importing the client turns on every warning in the process.
    from .index import open_weaviate

__all__ = ["open_weaviate"]
