"""Pictures of the worlds: on a live page, in a terminal and in files.

scene, shapes, charts, palette             what a scene is made of
*_picture, *_view, readings                the scenes of each world and its agent
checking, planning                         judging a student's updates and backups as they happen
options, player, progress                  showing a run while it happens
files, characters, figures                 results without a display
backends/                                  the code that does the drawing
"""
