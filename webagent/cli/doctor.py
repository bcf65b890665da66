"""`webagent doctor`."""

import typer

from webagent.cli.options import BROWSER, MODEL, STORE, AsJson, Given, with_options

MARKS = {"ok": "green", "note": "yellow", "problem": "bold red"}


@with_options(STORE | MODEL | BROWSER)
def doctor(options: Given, as_json: AsJson = False) -> None:
    """Check the browser, the model and the store, changing nothing."""
    import asyncio
    import json
    from dataclasses import asdict

    from rich.console import Console
    from rich.text import Text

    from webagent.api.checkup import check_up
    from webagent.settings import Settings
    from webagent.terminal import printable

    findings = asyncio.run(check_up(Settings.checked(**options)))
    healthy = all(finding.state != "problem" for finding in findings)
    if as_json:
        print(json.dumps({"ok": healthy, "checks": [asdict(finding) for finding in findings]}))
    else:
        console = Console(highlight=False, soft_wrap=True)
        for finding in findings:
            state = (f"{finding.state:<8}", MARKS[finding.state])
            console.print(Text.assemble(state, f"{finding.part:<8}", printable(finding.detail)))
    raise typer.Exit(0 if healthy else 1)
