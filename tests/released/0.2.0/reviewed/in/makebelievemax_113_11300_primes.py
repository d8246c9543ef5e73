def mean(numbers:
