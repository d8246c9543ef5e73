"""Library code that solves the worlds: the exact answers that learners are measured against."""
