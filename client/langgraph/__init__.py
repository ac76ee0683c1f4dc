"""A LangGraph store whose items are memories. It needs the extra `langgraph`."""

from .store import RememberStore

__all__ = ["RememberStore"]
