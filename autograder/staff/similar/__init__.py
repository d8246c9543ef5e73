"""Ranking pairs of submissions by similarity, for a person to judge.

Each function becomes a tree in a normal form that usual disguises do not change. Its subtrees,
without the skeleton's, are its features. Two submissions are similar if they share rare features.
"""
