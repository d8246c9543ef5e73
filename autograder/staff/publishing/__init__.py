"""The parts of what leaves the staff's folder: the students' download and the Gradescope zip."""
