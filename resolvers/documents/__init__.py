"""Documents: adding, listing, deleting and restoring them."""
