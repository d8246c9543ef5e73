def mean(numbers):
    return sum(numbers) // len(numbers)


def spread(numbers):
    return 0
