"""Release 0.2.0 stored an accepted flag as its sentence. These are the ids of those flags."""

import re
from functools import cache

from autograder.support.files import one_line

# A pattern's groups make the flag's subject. With none, every flag with that code is meant.
_CODES = {
    r"This student is not on the class list\.": "not-listed",
    r"This could be .*": "whose-upload",
    r"The upload of .* may be theirs\.": "may-be-theirs",
    r"Has \d+ submissions: .*": "several-uploads",
    r"One of several submissions by .*": "one-of-several",
    r"Not in the gradebook export\.": "not-in-export",
    r"This is a group's upload\..*": "group-upload",
    r"Canvas calls their group .*": "other-group",
    r"This is group work, .*": "unknown-group",
    r"The members of .* do not all have the same settled grade.*": "split-group",
    r"The partner is unclear: .*": "partner-unclear",
    r"May be the partner of .*": "partner-possible",
    r".* as partner, but .*": "partner-one-sided",
    r".* The staff have decided otherwise for one of them\.": "partner-overruled",
    r"Uploaded no code and no partner file\..*": "partner-silent",
    r"Worked with .*, whose upload scores differently\..*": "partner-differs",
    r"Waits for the grade of their partner, .*": "partner-waits",
    r"The grader could not grade this, .*": "fault",
    r".* never loaded: .*|The code .* in both tries.*": "concern",
    r"Only hidden checks fail, .*": "hidden-only",
    r"The score is very low: ([\d.]+) of .*": "low-score",
    r"The late penalty takes ([\d.]+) of .*": "large-penalty",
    r"Moodle says .*": "draft",
    r"Moodle has locked this grade\.": "locked",
    r"Moodle would skip .*": "over-maximum",
    r"Importing replaces the gradebook's ([\d.]+) by ([\d.]+)\.": "replaces",
    r"An upload counted for them in an earlier run, .*": "lost-work",
    r"The override leaves some questions with no score\.": "some-scores",
    r"\d+ different files could be (\S+): .*": "copies",
    r"(\S+) is missing\.": "missing-file",
    r"(\S+) is the stub, unedited\.": "stub",
    r".* was taken as (\S+)\.": "renamed",
    r"The same (\S+) is in two folders: .*": "two-folders",
    r".* is damaged, locked with a password, .*": "unreadable",
    r".*(?:more than|larger than|points outside|is a link|is an archive within) ?.*": "refused",
}


@cache
def flag_id(text: str) -> str:
    """Return the id of the flag that an `accept` names. An id stays as it is."""
    text = one_line(text)
    for pattern, code in _CODES.items() if " " in text else ():
        if match := re.fullmatch(pattern, text):
            return ":".join([code, "-".join(match.groups())]) if match.groups() else code
    return text
