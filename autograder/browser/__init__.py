"""The browser workspace.

The modules here run inside the browser. frontend/ is the page around them, and site/ builds both
into static files.
"""
