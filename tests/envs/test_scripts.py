import json
import subprocess
import sys

import pytest

from envs.scripts import source


@pytest.mark.parametrize("program", ["hooks", "reader"])
def test_a_program_declares_nothing_in_vain(program, tmp_path):
    """Its files share one scope, so these rules can only be checked once they are joined."""
    rules = {"tags": [], "include": ["no-unused-vars", "prefer-const", "no-redeclare"]}
    (tmp_path / "deno.json").write_text(json.dumps({"lint": {"rules": rules}}))
    (tmp_path / "program.js").write_text(source(program), encoding="utf-8")
    command = [sys.executable, "-m", "deno", "lint", "--compact"]
    linted = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert linted.returncode == 0, linted.stderr
