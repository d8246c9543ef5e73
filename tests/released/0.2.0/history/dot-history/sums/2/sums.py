from helpers import total


def mean(numbers):
    return total(numbers) / len(numbers)


def spread(numbers):
    return max(numbers) - min(numbers)
