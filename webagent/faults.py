"""What every interface reports in one line. Any other exception is a bug."""

from envs import BrowserFailure, SetupError
from webagent.models.model import ModelFailure

FAULTS = (SetupError, OSError, BrowserFailure, ModelFailure)
