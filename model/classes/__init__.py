"""The classes that an operator declares, in Weaviate's terms."""
