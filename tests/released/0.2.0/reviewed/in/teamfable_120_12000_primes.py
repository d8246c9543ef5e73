def mean(numbers):
    return sum(numbers) / len(numbers)


def spread(numbers):
    while True:
        pass
