"""Ranking pairs of submissions by similarity, for a person to judge.

Each function has two kinds of features: the subtrees of a normal form that usual disguises do not
change, and its wording. Two submissions are similar if they share rare features, in all of their
code or in the answer to one question.
"""
