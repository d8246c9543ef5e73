"""The files that are made of settled grades, for students, staff and the LMS."""
