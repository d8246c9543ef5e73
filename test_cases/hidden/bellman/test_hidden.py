"""The public rules again, on worlds drawn from the hidden seed.

Question 5 has no twin: its worlds are given in the handout, and are solved by the public checks.
"""

from test_q1_value_iteration import (
    test_accuracy_is_met,
    test_backup,
    test_large_value_iteration,
    test_q_from_values,
    test_values_converge,
)
from test_q2_evaluation import (
    test_certain_policy,
    test_exact_without_sweeps,
    test_large_linear_system,
    test_mixed_policy,
)
from test_q3_policy_iteration import (
    test_improvement_is_greedy,
    test_policy_iteration,
    test_ties_keep_the_action,
)
from test_q4_q_learning import (
    test_exploring,
    test_learning_rate_falls,
    test_nothing_follows_the_end,
    test_q_converges,
    test_update_rule,
    test_values_of_any_size,
)
