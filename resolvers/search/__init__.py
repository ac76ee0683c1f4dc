"""Ranked search. It reads only through the caller's scope, so it is the same on every engine."""
