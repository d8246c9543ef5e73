"""The page on which the staff read a graded class, settle its flags and mark by hand.

`session` holds the class, `views` shows it, `actions` turns a form into decisions, and `server`
connects them to the browser. The decisions themselves, and what they do, are in `batch`.
"""
