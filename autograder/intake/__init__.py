"""Turning what students handed in, however it is laid out, into submissions.

    with open_download(path, assignment) as download:
        for submission in download:  # read one at a time
            ...

`read_folder` does the same for the folder of one student.
"""

from autograder.intake.choice import read_folder
from autograder.intake.download import Download, open_download
from autograder.intake.submission import Submission, Submitter, Upload

__all__ = ["Download", "Submission", "Submitter", "Upload", "open_download", "read_folder"]
