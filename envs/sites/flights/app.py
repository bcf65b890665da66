"""The site's pages."""

from dataclasses import asdict
from datetime import date

from flask import Blueprint, Flask, abort, current_app, jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue as Page
from werkzeug.exceptions import HTTPException

from envs.sites.flights import forms
from envs.sites.flights.airports import suggest
from envs.sites.flights.bookings import SEATS, Booking, Bookings, Traveller, count
from envs.sites.flights.schedule import CABINS, MAX_PASSENGERS, SORT_ORDERS, find_flights
from envs.sites.serving import ASSET_LIFETIME

pages = Blueprint("pages", __name__)


def create_app(bookings: Bookings) -> Flask:
    app = Flask(__name__)
    app.config.update(BOOKINGS=bookings, SEND_FILE_MAX_AGE_DEFAULT=ASSET_LIFETIME)
    app.jinja_env.filters.update(
        clock=lambda m: f"{(m // 60 - 1) % 12 + 1}:{m % 60:02} {'AP'[m // 720 % 2]}M",
        count=count,
        day=lambda day: f"{day:%a, %b} {day.day}, {day.year}",
        dollars=lambda amount: f"${amount:,}",
        duration=lambda minutes: f"{minutes // 60}h {minutes % 60:02}m",
    )
    app.jinja_env.globals.update(
        cabins=CABINS,
        max_passengers=MAX_PASSENGERS,
        profile=Traveller(),
        seats=SEATS,
        sort_orders=SORT_ORDERS,
        today=date.today,
    )
    app.register_blueprint(pages)
    return app


@pages.get("/")
def home() -> Page:
    return render_template("home.html", form=forms.search_fields(request.args), errors={})


@pages.get("/airports")
def airports() -> Page:
    found = suggest(request.args.get("q", "")[: forms.MAX_FIELD_LENGTH])
    return jsonify([{"label": p.label, "detail": f"{p.name}, {p.region}"} for p in found])


@pages.get("/flights")
def results() -> Page:
    search = forms.read_search(request.args)
    if (order := request.args.get("sort")) not in SORT_ORDERS:
        order = "best"
    flights = find_flights(search.origin, search.destination, search.date, search.cabin)
    flights.sort(key=SORT_ORDERS[order])
    return render_template("results.html", search=search, flights=flights, order=order)


@pages.route("/review", methods=["GET", "POST"])
def review() -> Page:
    search = forms.read_search(request.args)
    flights = find_flights(search.origin, search.destination, search.date, search.cabin)
    flight = next((f for f in flights if f.number == request.args.get("flight")), None)
    if flight is None:
        abort(404)
    form, errors = asdict(Traveller()), {}
    if request.method == "POST":
        try:
            booking = _bookings().add(flight, search.passengers, forms.read_traveller(request.form))
            return redirect(f"/confirmation/{booking.reference}", 303)
        except forms.FormErrors as fault:
            form, errors = request.form, fault.messages
    page = render_template("review.html", search=search, flight=flight, form=form, errors=errors)
    return page, 422 if errors else 200


@pages.get("/confirmation/<reference>")
def confirmation(reference: str) -> Page:
    if (booking := _booking(reference)).cancelled:
        return redirect("/trips")
    return render_template("confirmation.html", booking=booking)


@pages.get("/trips")
def trips() -> Page:
    held = _bookings().by_reference
    return render_template(
        "trips.html",
        bookings=sorted(held.values(), key=lambda b: (b.cancelled, b.flight.date)),
        just_cancelled=held.get(request.args.get("cancelled", "")),
    )


@pages.route("/trips/<reference>/cancel", methods=["GET", "POST"])
def cancel(reference: str) -> Page:
    booking = _booking(reference)
    if request.method != "POST" and not booking.cancelled:
        return render_template("cancel.html", booking=booking)
    _bookings().cancel(booking)
    return redirect(f"/trips?cancelled={reference}", 303)


@pages.get("/bookings.json")
def records() -> Page:
    return jsonify([booking.record() for booking in _bookings().active()])


@pages.errorhandler(forms.FormErrors)
def search_again(fault: forms.FormErrors) -> Page:
    form = forms.search_fields(request.args)
    return render_template("home.html", form=form, errors=fault.messages), 422


@pages.app_errorhandler(404)
def not_found(_: HTTPException) -> Page:
    return render_template("not_found.html"), 404


def _bookings() -> Bookings:
    bookings: Bookings = current_app.config["BOOKINGS"]
    return bookings


def _booking(reference: str) -> Booking:
    return _bookings().by_reference.get(reference) or abort(404)
