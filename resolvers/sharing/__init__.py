"""Grants, and all that follows from them: requests, approvals, refusals and the owner's oversight."""
