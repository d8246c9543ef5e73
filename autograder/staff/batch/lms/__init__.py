"""Each LMS's gradebook export, read into the form in which that LMS imports it."""
