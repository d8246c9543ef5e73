"""A mistake costs points once. After its check has failed, the other checks work around it."""


def workarounds(passed):
    """Return the options for a maker of agents."""
    methods = {"getValue": "value_is_best_q", "getPolicy": "policy_is_best_action"}
    broken = tuple(method for method, rule in methods.items() if not passed(rule))
    low_values = passed("negative_values") and passed("unseen_actions_count")
    return {
        "broken": broken,
        "pad_terminals": not passed("no_legal_action"),
        "lift_values": not passed("negative_values"),
        "skip_negative": not low_values,
        "supply_to_update": bool(broken) or not low_values,
    }
