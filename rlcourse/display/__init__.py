"""Pictures of the worlds: on a live page, in a terminal and in files.

scene, shapes, charts, palette             what a scene is made of
*_picture, *_view, readings                the picture of each world, and of its agent's numbers
options, player, film, progress            showing a run while it happens
files, characters, figures                 results without a display
backends/                                  the code that does the drawing
"""
