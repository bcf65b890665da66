"""The reasoning behind each step of a demonstration, written afterwards for export."""

from relabeler.asking import ask, requiring
from relabeler.story import notation, tell
from webagent.episode import Episode
from webagent.models.model import Model

EXPLAINING = """\
Below is a user's request and the steps by which an agent carried it out on a website. Write what \
the agent might have thought just before each step. {notation}

# The request
{request}

# The steps
{story}
{ending}

Each thought is one or two sentences in the first person and the present tense: what on the page \
matters, and why this step comes next. It may use only the request, earlier steps and the page as \
it stood then, never what the step or a later one turned out to show. Where one thing is picked \
from several, or an answer is given, say how the page settles it.

Reply with one line for each of the {count} steps:
Step 1: the thought"""


async def rationales(model: Model, episode: Episode) -> list[str] | None:
    """One for each step, the closing one included. None if the model does not manage that."""
    names = [f"Step {number}" for number in range(1, len(episode.steps) + 1)]
    closed = len(episode.page_steps) < len(episode.steps)
    prompt = EXPLAINING.format(
        notation=notation(),
        request=episode.goal,
        story=tell(episode),
        ending=f"{names[-1]}: {episode.steps[-1].description}" if closed else "",
        count=len(names),
    )
    lines = await ask(model, prompt, requiring(*names))
    return None if lines is None else [lines[name.lower()] for name in names]
