"""The reference Q-learning agent with one thing changed."""

from support.commands import ROOT

UPDATE = "self.qValues[state, action] = old + self.alpha * (target - old)"


def altered_agent(folder, old, new):
    """Write the altered qlearningAgents.py into `folder`, and return that."""
    source = (ROOT / "solutions" / "qlearningAgents.py").read_text(encoding="utf-8")
    assert old in source
    (folder / "qlearningAgents.py").write_text(source.replace(old, new), encoding="utf-8")
    return folder
