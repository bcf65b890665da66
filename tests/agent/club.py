"""A small site whose forms have nothing to do with travel."""

from flask import Flask, redirect, render_template_string, request

LAYOUT = """<!doctype html><title>{{ title }} - Makers' Club</title>
{% if not bare %}<nav><a href="/">Workshops</a> <a href="/support">Support</a></nav>{% endif %}
<h1>{{ title }}</h1>
{% if problem %}<p role="alert">{{ problem }}</p>{% endif %}"""

WORKSHOP = """<form method="post">
<p><label>Full name <input name="name" required></label>
<p><label>Email <input name="email" type="email" required></label>
<p><label>Workshop <select name="workshop" required><option value="">Choose one</option>
  <option>Woodwork<option>Screen printing<option>Bookbinding</select></label>
<p><label>Date <input name="date" type="date" required></label>
<p><label>Places <input name="places" type="number" min="1" max="8" value="1"></label>
<p><label><input name="newsletter" type="checkbox"> Send me the newsletter</label>
<p><button>Register</button></form>"""

# Only the server knows which of these fields are needed.
SUPPORT = """<form method="post">
<p><label>Member number <input name="member" value="{{ form.member }}"></label>
<fieldset><legend>Priority</legend>
  {% for level in ["Low", "Normal", "Urgent"] %}<label><input type="radio" name="priority"
  value="{{ level }}" {{ "checked" if level == form.get("priority", "Normal") }}>{{ level }}</label>
  {% endfor %}</fieldset>
<p><label>Description <textarea name="description">{{ form.description }}</textarea></label>
<p><button>Report problem</button></form>"""

LOCKER_START = """<form method="post">
<label>Start <input name="start" placeholder="DD/MM/YYYY" required></label><button>Next</button>"""
LOCKER_CONTACT = """<form method="post"><input type="hidden" name="start" value="{{ form.start }}">
<label>Email <input name="email" type="email" required></label><button>Rent locker</button>"""

NOTICES = '<form method="post">Kiln closed on Monday <button name="kiln">Delete</button></form>'


def create_app(records):
    app = Flask(__name__)

    def page(title, body, problem="", bare=False):
        return render_template_string(
            LAYOUT + body, title=title, problem=problem, bare=bare, form=request.form
        )

    @app.route("/", methods=["GET", "POST"])
    def workshop():
        if request.method == "GET":
            return page("Register for a workshop", WORKSHOP)
        records.append(request.form.to_dict())
        return redirect("/registered")

    @app.route("/support", methods=["GET", "POST"])
    def support():
        if request.method == "GET":
            return page("Report a problem", SUPPORT)
        if not (request.form["member"] and request.form["description"]):
            return page("Report a problem", SUPPORT, "Member number and description are required.")
        records.append(request.form.to_dict())
        return page("Problem reported", "<p role=status>Thank you. We will look into it.</p>")

    @app.route("/locker", methods=["GET", "POST"])
    def locker():
        if "email" not in request.form:
            return page(
                "Rent a locker", LOCKER_CONTACT if request.form else LOCKER_START, bare=True
            )
        if request.form["start"] == "04/03/2031":
            return page(
                "Rent a locker", "<p role=status>Locker not rented: none is free.</p>", bare=True
            )
        records.append(request.form.to_dict())
        return page("Rent a locker", "<p role=status>Locker rented.</p>", bare=True)

    @app.route("/notices", methods=["GET", "POST"])
    def notices():
        records.extend(request.form)
        return page("Notices", NOTICES, bare=True)

    @app.get("/registered")
    def registered():
        return page("You are registered", "<p>See you at the workshop.</p>")

    return app
