"""Evaluate a store on each set of further goals: python -m benchmarks.further [demos.db]"""

import sys
from unittest.mock import patch

from benchmarks.further import (
    forum_tracker,
    harder_forum_tracker,
    harder_shop_flights,
    shop_flights,
)
from envs.tasks.templates import Template
from webagent import Agent

SETS = {
    "first": (forum_tracker, shop_flights),
    "harder": (harder_forum_tracker, harder_shop_flights),
}

for name, modules in SETS.items():
    declared = [each for module in modules for each in vars(module).values()]
    tasks = [task for each in declared if isinstance(each, Template) for task in each.tasks("dev")]
    with patch("envs.tasks.load_tasks", return_value=tasks):
        agent = Agent(db=[*sys.argv[1:], "demos.db"][0])
        summary = agent.evaluate_sync("sites", screenshots=False)
    scores = summary.scores
    print(f"{name}: {scores.success:.1%} of {len(tasks)}, {scores.false_claims} false claims")
    print(summary.folder.report)
