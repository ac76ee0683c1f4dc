"""Makes one write of rows in one store and records in another."""
