"""A student's deadline, where both the policy and Canvas may give one."""

from datetime import datetime, timedelta


def possible_deadlines(
    stated: datetime | None, own: datetime, usual: datetime, extra: timedelta
) -> set[datetime]:
    """Return the deadline, or two if it is not clear which one the staff mean.

    `stated` is the policy's deadline, and `extra` its extension for the student. In Canvas, `own`
    is the student's due date and `usual` that of the class.
    """
    if stated is None:
        # A later date in Canvas may be the same extension, or it may be their section's.
        return {own + extra, max(own, min(own, usual) + extra)}
    if own > usual:
        return {max(own, stated + extra)}
    if own == usual and stated > own:  # the staff have given more time than Canvas shows
        return {stated + extra}
    return {stated + extra, own + extra}
