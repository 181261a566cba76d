"""`aocdsl fuzz`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from ..authoring.display import counted
from ..support.errors import UsageError, inert
from . import options

EXAMPLES = ("aocdsl fuzz robot.lark", "aocdsl fuzz robot.lark --set speed=2 --seed 7 --programs 5000 --seconds 60")


def configure(parser: ArgumentParser) -> None:
    options.add_language(parser)
    options.add_settings(parser)
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="another gives other programs (default: 0)")
    parser.add_argument("--programs", metavar="N", type=int, default=500, help="how many to try (default: 500)")
    parser.add_argument("--seconds", metavar="N", type=float, default=20, help="stop trying by then (default: 20)")
    purpose = "for each program (default: 10,000, or more if the examples need it)"
    parser.add_argument("--max-steps", metavar="N", type=int, help=purpose)


def main(arguments: Namespace) -> int:
    if not find_spec("hypothesis"):
        raise UsageError("fuzzing needs Hypothesis; in a checkout of aocdsl, run `pip install '.[fuzz]'`")
    for flag in ("programs", "seconds"):
        if not getattr(arguments, flag) > 0:
            raise UsageError(f"--{flag} must be more than 0")
    language = options.load_language(arguments)
    settings = language.interface.read_settings(arguments.set)
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = os.devnull  # Or it would leave a folder behind.
    from ..authoring.fuzz.campaign import Campaign

    campaign = Campaign(language, settings, arguments.max_steps)
    campaign.run(arguments.seed, arguments.programs, arguments.seconds)
    if campaign.counterexample:
        print(campaign.counterexample, end="\n\n")
    verdict = "a failure after" if campaign.counterexample else "no failure in"
    print(f"{inert(language.name)}: {verdict} {counted(campaign.tried, 'program')} from seed {arguments.seed}")
    for line in campaign.summary():
        print(f"  {line}")
    return int(campaign.counterexample is not None)
