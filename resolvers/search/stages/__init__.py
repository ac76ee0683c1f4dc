"""The stages of the ranker. Each reads a pool, changes nothing, and returns what it found."""
