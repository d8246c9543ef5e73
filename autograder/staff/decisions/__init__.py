"""What the staff decide: the kinds, their files, and the work that each was made for."""
