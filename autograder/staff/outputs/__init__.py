"""The files that describe settled grades: tables, feedback and the staff's report."""
