"""Memory that expires and refreshes itself: volatile records, their sources and their schedules."""
