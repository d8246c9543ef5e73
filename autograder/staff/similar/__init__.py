"""Ranking pairs of submissions by likeness, for a person to judge.

Each function becomes a tree in a normal form that usual disguises do not change. Its subtrees,
less the skeleton's, are its features. Two submissions are alike if they share rare features.
"""
