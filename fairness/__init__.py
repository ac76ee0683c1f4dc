"""Each user's share of one process. What a user takes is measured as it is taken, and never estimated beforehand.

`share.py` says whom the code is working for. The event loop (`pace.py`), the threads (`threads.py`) and the memory
(`in_flight.py`) each go by that, so a new route or field is covered without doing anything. `checkpoints.py` gives
computations a deadline.
"""
