"""Users, their keys and console sign-ins, and the operator's work on a whole store."""
