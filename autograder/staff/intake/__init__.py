"""From a download to each student's hand-in.

`download` finds the uploads, `choice` the files that count in each, `matching` whose each one is,
and `partners` who shares it.
"""
