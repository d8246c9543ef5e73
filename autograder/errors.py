"""The two ways a command can fail that are no fault of the code being graded."""


class UsageError(Exception):
    """The call or one of its input files is wrong. The message says how, in one line."""


class GraderFault(Exception):
    """The grader itself failed, so there is no grade: this must never become a student's zero."""


class HiddenFault(GraderFault):
    """The fault lies in a hidden check, so its story is for the staff alone."""
