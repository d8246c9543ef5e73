"""Pictures of the worlds: on a live page, in a terminal and in files.

scene, shapes, charts, palette             what a scene is made of
*_picture, *_view, readings                the scenes of each world and its agent
checking, updates, choosing                judging a student's learner while it runs
planning                                   judging a student's planner
check_limits, tally                        how much is judged, and the verdict
options, player, progress                  showing a run while it happens
files, characters, figures                 results without a display
backends/                                  the code that does the drawing
"""
