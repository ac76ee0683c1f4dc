"""Who is asking and what they may see: keys, views, the audit trail, and what their client sent."""
