"""The places where a scene is shown.

page.py, assets/   the live page in a browser
server.py          what carries that page from a desktop program
terminal.py        the animation in a terminal
image.py           where things go in a saved file
painter.py         its pixels, from the paths of outlines.py and letters.py
gif.py             those pixels as an animation
"""
