"""Keeps secrets out of everything that leaves the environment."""

import re
from collections.abc import Mapping
from urllib.parse import quote, quote_plus

from envs.env import SetupError

HIDDEN = "••••"
SHORTEST_PASSWORD = 6
"""Masking anything shorter wherever it occurs would garble pages."""


class Secrets:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = dict(values)
        self.masks: list[tuple[str, str]] = []
        """Each spelling of each secret, longest first, with what is shown instead."""
        for name, value in values.items():
            if not value.strip():
                raise SetupError(f"the secret {name} is empty")
            self._hide(value, f"{{{{{name}}}}}")

    def hide_password(self, password: str) -> None:
        """Also mask a password that was given in plain, should a page or an address echo it."""
        if len(password) >= SHORTEST_PASSWORD:
            self._hide(password, HIDDEN)

    def fill_in(self, text: str) -> str:
        return re.sub(r"\{\{(\w+)\}\}", lambda match: self._values.get(match[1], match[0]), text)

    def redact(self, text: str) -> str:
        for secret, stand_in in self.masks:
            text = text.replace(secret, stand_in)
        return text

    def _hide(self, value: str, stand_in: str) -> None:
        spellings = {
            value,
            " ".join(value.split()),
            quote(value, safe=""),
            quote(value, safe="!'()*"),  # encodeURIComponent
            quote(value, safe="!$%&()*+,/:;=?@[\\]^`{|}"),  # pasted into an address
            quote_plus(value, safe="*").replace("~", "%7E"),  # a form's query
        }
        masks = dict.fromkeys(spellings, stand_in) | dict(self.masks)
        self.masks = sorted(masks.items(), key=lambda mask: -len(mask[0]))
