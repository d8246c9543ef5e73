"""A whole term: one gradebook and one import file from each assignment's `batch` folder.

No grade is worked out here. Each folder is settled again with the term file as its policy, so its
feedback and the term's gradebook always agree.
"""
