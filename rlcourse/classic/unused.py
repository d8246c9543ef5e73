"""What `import nn` and `import model` give.

Some editions of the classic stub import these two for a deep-learning question that this course
does not set. The imports succeed, so those files run unchanged.
"""
