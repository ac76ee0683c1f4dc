"""What a user has chosen, and the location and locale that come with their requests."""
