"""The part of the crowd lab that students import. The rest is in `rlcourse.labs.crowd`."""
