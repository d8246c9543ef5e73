"""A neural network that estimates Q-values. The handout states every rule that is graded."""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[1] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))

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
        raise NotImplementedError("DeepQNetwork.__init__ (q1)")

    def set_weights(self, layers: list[nn.Parameter]) -> None:
        """Keep the network's weights and biases in the list `self.parameters`."""
        self.parameters = list(layers)

    def run(self, states: nn.Constant) -> nn.Node:
        """Given states (batch x state_dim), return their Q-values (batch x action_dim)."""
        raise NotImplementedError("DeepQNetwork.run (q1)")

    def get_loss(self, states: nn.Constant, Q_target: nn.Constant) -> nn.Node:
        """Return the square loss between the states' Q-values and `Q_target`, as a node."""
        raise NotImplementedError("DeepQNetwork.get_loss (q1)")

    def gradient_update(self, states: nn.Constant, Q_target: nn.Constant) -> None:
        """Take one step of gradient descent on that loss."""
        raise NotImplementedError("DeepQNetwork.gradient_update (q1)")
