"""The student that a set of options calls for. Torch is imported only once there is one."""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from envs import SetupError
from envs.extras import has_extra, require_extra
from webagent.policies.policy import Policy
from webagent.settings import Settings

if TYPE_CHECKING:
    from webagent.student.weights import Student


def require_torch(user: str = "the student", otherwise: str = "") -> None:
    require_extra("local", user, otherwise)
    # Threads that spin while they wait take the cores from the browser.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def trained_student(settings: Settings) -> Student:
    require_torch()
    if not (path := settings.student_weights).is_file():
        raise SetupError(
            f"there is no student at {path}; make one with `webagent train` or `webagent practice`"
        )
    return _load(path.resolve(), path.stat().st_mtime_ns)


def student_in_use(settings: Settings) -> Student | None:
    """The one that the policy may call on: `auto` does so only if there is one."""
    wanted = settings.policy == "auto" and settings.memory and not settings.answer_schema
    present = settings.student or (settings.student_weights.is_file() and has_extra("local"))
    return (
        trained_student(settings) if settings.policy == "student" or (wanted and present) else None
    )


def lone_student(settings: Settings) -> Policy:
    network = trained_student(settings).network
    from webagent.policies.student import StudentPolicy

    return StudentPolicy(network, looks_ahead=settings.look_ahead)


def wary_student(
    settings: Settings, site: str, after_routines: bool, may_stop: bool
) -> list[Policy]:
    """The student's part in `auto`, which is none on a site that it was not trained on."""
    student = student_in_use(settings)
    if student is None or site not in student.schooling.sites:
        return []
    from webagent.policies.student import StudentPolicy, goes_on, is_confident, only_looks

    # What routines have declined it must not do by guessing, and only checks make its value true.
    trusted = site in student.schooling.checked and not after_routines
    scruples = [is_confident, *([] if trusted else [only_looks]), *([] if may_stop else [goes_on])]
    return [StudentPolicy(student.network, *scruples, looks_ahead=settings.look_ahead)]


@lru_cache(1)
def _load(path: Path, written: int) -> Student:
    from webagent.student.weights import Student
    from webagent.student.words import word_table

    word_table()
    return Student.load(path)
