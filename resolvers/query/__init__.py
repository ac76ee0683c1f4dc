"""Reading rows: Weaviate's queries, pages with cursors, and look-ups by id."""
