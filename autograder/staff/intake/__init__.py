"""Turning what students handed in, however it is laid out, into submissions.

`download.open_download` reads a whole class, and `choice.read_folder` the folder of one student.
"""
