"""What subscriptions follow. A watch reads the stores, so it sees the writes of every process."""
