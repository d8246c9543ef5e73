"""Plumbing: errors, files, arguments, zips, a local server and parallel work."""
