"""The one way in which anything changes: approval, history and audit, stored in one write."""
