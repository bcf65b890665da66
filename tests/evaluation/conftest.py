import json
from types import SimpleNamespace

import pytest
from flask import Flask, redirect, request, session

from envs.sites.serving import serve_app

MARKUP = "</pre><script>document.title = 'run'</script><img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def notes():
    """A live site that keeps notes in the browser's session, and counts the writes it gets."""
    app, site = Flask(__name__), SimpleNamespace(writes=0, markup=MARKUP)
    app.secret_key = "for tests"

    @app.get("/")
    def home():
        return (
            "<form method=post><input name=note aria-label=Note><button>Save</button></form>"
            f"<p>The total is $1,200.50</p><p>{MARKUP.replace('<', '&lt;')}</p>"
        )

    @app.post("/")
    def save():
        site.writes += 1
        session["note"] = request.form["note"]
        return redirect("/")

    @app.get("/notes")
    def listing():
        return f"<h1>Notes</h1><ul><li>{session.get('note', 'Nothing yet')}</ul>"

    with serve_app(app) as site.url:
        yield site


@pytest.fixture
def task_file(tmp_path):
    def write(*tasks):
        path = tmp_path / "tasks.json"
        path.write_text(json.dumps(tasks, indent=1))
        return path

    return write


@pytest.fixture
def served(chat_server):
    """Scripts a model to take these actions, and gives the options that name it."""

    def script(*actions):
        chat_server.script(
            *(f"Action: {each}" if isinstance(each, str) else each for each in actions)
        )
        return {"model": "scripted", "base_url": chat_server.url, "screenshots": False}

    return script
