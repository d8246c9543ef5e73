"""A neural network that estimates Q-values. The handout states every rule that is graded."""

import nn


class DeepQNetwork:
    """Maps a batch of states to the Q-value of each action in each of them."""

    def __init__(self, state_dim: int, action_dim: int) -> None:
        """Make the parameters, for states of `state_dim` numbers and `action_dim` actions.

        Also choose these:
            self.learning_rate      the size of a step of gradient descent
            self.batch_size         how many remembered moves one step learns from
            self.numTrainingGames   how many games Pacman trains for
        """
        self.state_size = state_dim
        self.num_actions = action_dim
        # BEGIN SOLUTION q1
        self.learning_rate = 0.8
        self.batch_size = 64
        self.numTrainingGames = 3000
        w1, b1 = nn.Parameter(state_dim, 128), nn.Parameter(1, 128)
        w2, b2 = nn.Parameter(128, 64), nn.Parameter(1, 64)
        w3, b3 = nn.Parameter(64, action_dim), nn.Parameter(1, action_dim)
        self.set_weights([w1, b1, w2, b2, w3, b3])
        # END SOLUTION

    def set_weights(self, layers: list[nn.Parameter]) -> None:
        """Keep the network's weights and biases in the list `self.parameters`."""
        self.parameters = list(layers)

    def run(self, states: nn.Constant) -> nn.Node:
        """Given states (batch x state_dim), return their Q-values (batch x action_dim)."""
        # BEGIN SOLUTION q1
        w1, b1, w2, b2, w3, b3 = self.parameters
        first = nn.ReLU(nn.AddBias(nn.Linear(states, w1), b1))
        second = nn.ReLU(nn.AddBias(nn.Linear(first, w2), b2))
        return nn.AddBias(nn.Linear(second, w3), b3)
        # END SOLUTION

    def get_loss(self, states: nn.Constant, Q_target: nn.Constant) -> nn.Node:
        """Return the square loss between the states' Q-values and `Q_target`, as a node."""
        # BEGIN SOLUTION q1
        return nn.SquareLoss(self.run(states), Q_target)
        # END SOLUTION

    def gradient_update(self, states: nn.Constant, Q_target: nn.Constant) -> None:
        """Take one step of gradient descent on that loss."""
        # BEGIN SOLUTION q1
        loss = self.get_loss(states, Q_target)
        slopes = nn.gradients(loss, self.parameters)
        for parameter, slope in zip(self.parameters, slopes, strict=True):
            parameter.update(slope, -self.learning_rate)
        # END SOLUTION
