"""The worker: the only process in which student code runs. It never sees an expected value."""
