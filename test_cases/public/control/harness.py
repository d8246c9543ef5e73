"""Runs beside your code. The grader sees only copies of lists, so this sends a changed one back."""


def values_after(update, values, *arguments):
    update(values, *arguments)
    return values
