"""Creating, changing, deleting and restoring memories and relationships."""
