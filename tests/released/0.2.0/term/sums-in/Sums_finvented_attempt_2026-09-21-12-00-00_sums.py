def mean(numbers):
    return sum(numbers) / len(numbers)


def spread(numbers):
    return numbers[-1] - numbers[0]
