"""`webagent mcp`."""

from webagent.cli.options import RUNNING, Given, with_options


@with_options(RUNNING)
def mcp(options: Given) -> None:
    """Offer the browser, goals and routines to an MCP client."""
    import asyncio

    from envs.extras import require_extra

    require_extra("mcp", "the MCP server")
    from webagent.api import Agent
    from webagent.mcp.server import serve

    asyncio.run(serve(Agent(**options)))
