"""The Pacman demo.

command.py   the flags, and the order of a run
agents.py    finding and building the agents
games.py     playing the games, and the text that is printed about them
view.py      showing them on the page, in the terminal and in files
"""
