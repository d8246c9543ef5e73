"""What students do besides grading: keep versions, watch, pack, and take a corrected download."""
