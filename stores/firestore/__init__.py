"""Records on Firestore, so that any number of processes can share them."""

from ..records import RecordStore


def open_firestore(project: str, deadline: float) -> RecordStore:
    """Connects on first use. No call to Firestore takes more than `deadline` seconds."""
    from .connection import Connection
    from .polling import ListeningRecords

    return ListeningRecords(Connection(project, deadline))
