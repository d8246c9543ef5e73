"""Run your agent on discrete Gymnasium environments, against the exact optimum."""

from contextlib import ExitStack

from autograder.model.course import Course
from autograder.support.arguments import positive
from rlcourse.demos.flags import add_option, between, count, seed_everything
from rlcourse.demos.student_code import AGENTS, StudentCode, plans
from rlcourse.labs.gym import experiment
from rlcourse.labs.gym.adapter import MAX_STEPS, Adapter, make_env, planner_for
from rlcourse.labs.options import lab_parser
from rlcourse.labs.output import Output

CLASSICS = ("FrozenLake", "CliffWalking", "Taxi")


def main(argv: list[str], course: Course) -> int:
    parser = lab_parser("gym", __doc__)
    parser.add_argument(
        "environments",
        nargs="*",
        default=CLASSICS,
        metavar="ENV_ID",
        help=f"such as Blackjack-v1 or rlcourse/Maze-v0 (default: {' '.join(CLASSICS)})",
    )
    add_option(parser, "-a --agent", "AGENT", "q", f"{', '.join(AGENTS)} or a class of yours")
    add_option(parser, "-i --iterations", "N", 100, "of value iteration, if the agent plans", count)
    add_option(parser, "--episodes", "N", 5000, "how long to train on each", positive)
    add_option(parser, "--discount", "D", 0.99, "gamma", between(0, 0.999))
    limit = f"where an episode is truncated (default: the environment's limit, or {MAX_STEPS})"
    add_option(parser, "--max-steps", "N", None, limit, positive)
    options = parser.parse_intermixed_args(argv)

    code = StudentCode(course, options.code)
    with code.errors_explained(), ExitStack() as stack:
        envs = [stack.enter_context(make_env(n, options.max_steps)) for n in options.environments]
        agent_class = code.load_agent(options.agent)
        settings = {"gamma": options.discount, "numTraining": options.episodes}
        if plans(agent_class, *settings):
            episodes, planning = 0, (options.discount, options.iterations)
            makers = [planner_for(env, agent_class, *planning) for env in envs]
        else:
            episodes, makers = options.episodes, [agent_class] * len(envs)
        pairs = zip(envs, makers, strict=True)
        adapters = [Adapter(env, make, options.seed, **settings) for env, make in pairs]
        output = Output(options.out)
        results = []
        for adapter in adapters:
            seed_everything(options.seed)
            results.append(experiment.measure(adapter, episodes, options.discount, options.seed))
    experiment.report(results, output)
    print(output.summary())
    return 0
