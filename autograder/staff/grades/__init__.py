"""From facts to grades. Nothing here reads a file or a clock, or changes what it is given.

To follow one grade from the upload to the import, read in this order:

1. `facts`: all that goes in. `memory` is the part that earlier runs left.
2. `settle`: the whole way, in one page. It calls the rest.
3. `roll`: which upload, decisions and deadline are each student's. `teams` says who shares one,
   `listed_times` whose each row of --times is, and `scope` how far a decision reaches.
4. `calculation`: one student's steps, from the checks, `mistakes`, `waivers`, `hand_marks`,
   `overrides` and `lateness`, with `timing`.
5. `steps`: the only arithmetic.
6. `staleness`, `revealing`, `falls` with `lost_time`, and `importing`: the reasons to hold a grade
   back. `keeping` tells how to undo a fall.
7. `grade`: what comes out. `remembering` makes the next run's memory of it.
"""
