"""What runs in the background: scheduled tasks, reminders and the removal of expired records."""
