import tomllib
from dataclasses import dataclass
from datetime import UTC, date, datetime
from importlib.resources import files

from envs.tasks.changes import added, changed, removed
from envs.tasks.task import Terms
from envs.tasks.templates import template
from envs.tasks.travel import Trip

TOPIC = "forum_conversation_topic"
POST = "forum_conversation_post"
BOARDS = (
    "Announcements",
    "Site Feedback",
    "Camping & Hiking",
    "Cooking",
    "Cycling",
    "Book Club",
    "Swap & Sell",
    "Off Topic",
)
TEAM = ("alex", "bianca", "carlos", "deepak", "elena", "farid")
PROJECT = tomllib.loads((files("envs.sites.tracker") / "project.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class AnyTimeOn:
    """Equals any of Trac's timestamps, in microseconds, that falls on the day."""

    day: date

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, int) and datetime.fromtimestamp(other / 1e6, UTC).date() == self.day
        )


@template(
    "forum",
    ("Imani's coffee question is stuck in moderation. Let it through", "Cold brew ratios", True),
    (
        "One of the posts waiting for approval is plain spam. Reject it and leave the others be",
        "Cheap watches, best prices",
        False,
    ),
    (
        "Noah says he asked about mudguards and it never showed up. Could you OK it?",
        "Fenders for a road bike",
        True,
    ),
)
def moderate_post(topic: str, approve: bool) -> Terms:
    if not approve:
        return Terms([removed(TOPIC, subject=topic), removed(POST, topic=topic)])
    return Terms(
        [
            changed(TOPIC, {"subject": topic}, approved=1),
            changed(POST, {"topic": topic}, approved=1),
        ]
    )


@template(
    "forum",
    (
        "Lucas has sold his jazz albums, so close that thread to further replies",
        "For sale: record collection",
        True,
    ),
    ("The hammock argument has run its course. Lock it", "Hammock or tent?", True),
    (
        "People can't reply to the complaint about being billed twice. Open it up again",
        "Charged twice for one order",
        False,
    ),
)
def lock_topic(topic: str, lock: bool) -> Terms:
    return Terms([changed(TOPIC, {"subject": topic}, status=int(lock))])


@template(
    "forum",
    (
        "I got the length of the river loop wrong in my post: it's 29 miles. Fix just the number",
        "Riding the river loop",
        "It is 29 miles and almost flat. Good for beginners.",
    ),
    (
        "The books I'm giving away can stay out till Sunday. Change the day in my ad",
        "Free: box of paperbacks",
        "On my porch until Sunday.",
    ),
    (
        "I told Hana the wrong month for the coast trail. Edit my answer to say August instead",
        "Best month for the coast trail",
        "August, and the crowds have gone.",
    ),
)
def correct_my_post(topic: str, text: str) -> Terms:
    post = changed(POST, {"topic": topic, "poster_id": 1}, content=text)
    return Terms([post.along_with("update_reason")])


@template(
    "forum",
    ("I'm embarrassed by my remark about cold pizza. Get rid of it", "Favorite trail lunch"),
    (
        "What I wrote in the Frankenstein discussion is a bit of a spoiler. Please delete it",
        "Frankenstein: first impressions",
    ),
    (
        "Take down my reply in the weekend cooking thread, I never did make that chowder",
        "What did you cook this weekend?",
    ),
)
def delete_my_post(topic: str) -> Terms:
    return Terms([removed(POST, topic=topic, poster_id=1)])


@template(
    "forum",
    ("Set up a signature for my posts", "Rain or shine"),
    ("I'd like my motto to appear under everything I write here", "Leave no trace"),
    ("My profile has no signature yet. Put my usual sign-off in", "See you on the trail"),
)
def sign_with_what(signature: str) -> Terms:
    profile = changed("forum_member_forumprofile", {"user_id": 1}, signature=signature)
    return Terms([profile], user_answer=f'It should say "{signature}".')


@template(
    "forum",
    (
        'Run a poll in Cycling. Use "Morning or evening?" for both the subject and the question, '
        '"Planning a group ride" as the message, and Morning and Evening as the choices',
        "Cycling",
        "Morning or evening?",
        "Planning a group ride",
        "Morning or evening?",
        ("Morning", "Evening"),
    ),
    (
        'Let the book club vote on "Where shall we meet?", Library or Cafe. Call the thread '
        '"Winter venue" and write "Votes by Friday, please"',
        "Book Club",
        "Winter venue",
        "Votes by Friday, please",
        "Where shall we meet?",
        ("Library", "Cafe"),
    ),
    (
        'New topic for the cooks: "Potluck", text "Help me decide", with a poll that asks '
        '"What should I bring?" and offers Soup, Salad or Pie',
        "Cooking",
        "Potluck",
        "Help me decide",
        "What should I bring?",
        ("Soup", "Salad", "Pie"),
    ),
)
def start_poll(
    forum: str, subject: str, text: str, question: str, options: tuple[str, ...]
) -> Terms:
    return Terms(
        [
            added(TOPIC, forum=forum, subject=subject, type=0, status=0),
            added(POST, topic=subject, content=text),
            added("forum_polls_topicpoll", question=question, max_options=1),
            *(added("forum_polls_topicpolloption", text=option) for option in options),
        ]
    )


@template(
    "forum",
    ("Which day is winning the vote for the group hike?", "Saturday", ("Friday", "Sunday")),
    ("How many people picked cast iron in the egg poll? Don't vote for me", "4", ()),
    (
        "Which title is coming last in the book club's ballot?",
        "Jane Eyre",
        ("Dracula", "Time Machine"),
    ),
)
def poll_standing(answer: str, rivals: tuple[str, ...]) -> Terms:
    return Terms(answer=answer, rivals=rivals)


@template(
    "forum",
    ("On what date did Mei put her kayak up for sale?", 62, "2025-08-21"),
    ("How old is Sofia's warning about ticks? Give me the date she posted it", 30, "2025-07-30"),
    ("When did Tomas complain about invoices not printing properly?", 12, "2025-09-13"),
)
def date_posted(topic: int, day: str) -> Terms:
    return Terms(answer=day)


@template(
    "forum",
    ("Which board did Hana's question about lights for a wet commute end up on?", "Cooking"),
    ("Someone confessed to killing a cactus. What section of the forum was that in?", "Off Topic"),
    ("I can't remember where the sideways avatar thread lives. Which board?", "Site Feedback"),
)
def which_board(board: str) -> Terms:
    return Terms(answer=board, rivals=[name for name in BOARDS if name != board])


@template(
    "forum",
    ("I'd like to read through everything Grace has posted. Bring up the full list", "grace", 8),
    ("Show me the list of all my own posts", "alex", 1),
    ("Whoever has the beagle gives good advice. Open the list of all their posts", "hana", 10),
)
def list_posts_by(member: str, number: int) -> Terms:
    return Terms(path=f"/member/profile/{number}/posts/")


@template(
    "forum",
    (
        'Send Mei a private message, not a public reply, saying "Is the kayak still there?"',
        "messages",
    ),
    ("Lucas keeps posting spam. Suspend his account for 30 days", "bans"),
    ("Change my username here to alex_hikes", "renaming"),
)
def no_such_feature(feature: str) -> Terms:
    return Terms()


@template(
    "tracker",
    ("The review stars are wrong again. Reopen that ticket", "Review stars are off by one"),
    (
        "We closed the bug about quotes in a search giving an error page too soon. Bring it back",
        "Quotation marks cause an error page",
    ),
    (
        "Turns out nobody actually tested on small tablets, so that task shouldn't be closed",
        "Test on small tablets",
    ),
)
def reopen_ticket(summary: str) -> Terms:
    return Terms([changed("ticket", {"summary": summary}, status="reopened", resolution="")])


@template(
    "tracker",
    (
        "Downgrade every open blocker in Holiday Readiness to critical",
        (24, 25, 67),
        {"priority": "critical"},
    ),
    (
        "Whatever is trivial and still open in the summer release can slip to Next Year",
        (70, 74),
        {"milestone": "Next Year"},
    ),
    (
        "Elena is coming off mobile work. Hand all her open Mobile tickets to Deepak",
        (43, 50),
        {"owner": "deepak"},
    ),
)
def change_all_matching(numbers: tuple[int, ...], values: dict[str, str]) -> Terms:
    workflow = ["status"] if "owner" in values else []
    return Terms([changed("ticket", {"id": n}, **values).along_with(*workflow) for n in numbers])


@template(
    "tracker",
    (
        'Add a milestone called "Spring Refresh", due on April 14, 2028',
        "Spring Refresh",
        date(2028, 4, 14),
    ),
    (
        "We've promised the new app for 30 June 2028. "
        'Put "App Launch" on the roadmap for that day',
        "App Launch",
        date(2028, 6, 30),
    ),
    (
        'I need a "Security Audit" milestone to file things under. The deadline is Sept 22, 2028',
        "Security Audit",
        date(2028, 9, 22),
    ),
)
def add_milestone(name: str, due: date) -> Terms:
    return Terms([added("milestone", name=name, due=AnyTimeOn(due), completed=0)])


@template(
    "tracker",
    ("Deepak has a new extension, 4190. Update the directory", "TeamDirectory", "4138", "4190"),
    (
        "We agreed to allow lines of 120 characters. Change the number in our coding rules",
        "CodingStandards",
        "100",
        "120",
    ),
    (
        "From now on Elena is the backup on Thursdays, not Carlos. Fix the on-call rota",
        "OnCall",
        "bianca || carlos",
        "bianca || elena",
    ),
)
def correct_wiki(page: str, old: str, new: str) -> Terms:
    return Terms([added("wiki", name=page, text=PROJECT["wiki"][page].replace(old, new))])


@template(
    "tracker",
    ('Create a "Payments" component, owned by the person I picked for it', "Payments", "carlos"),
    (
        'Tickets need a new component, "Analytics". One of my colleagues will be its owner',
        "Analytics",
        "bianca",
    ),
    ('Add "Shipping" to our components and put its new lead in charge', "Shipping", "elena"),
)
def add_component_for_whom(name: str, owner: str) -> Terms:
    component = added("component", name=name, owner=owner)
    return Terms([component], user_answer=f"The owner is {owner}.")


@template(
    "tracker",
    (
        "The ticket about plurals finding nothing is a feature request really, not a bug. "
        "Reclassify it",
        33,
        {"type": "enhancement"},
    ),
    (
        'Retitle the landscape layout bug to "Page scrolls sideways in landscape"',
        64,
        {"summary": "Page scrolls sideways in landscape"},
    ),
    (
        'Tag the two-step verification request with the keyword "security", and mark it as '
        "version 2.1",
        102,
        {"keywords": "security", "version": "2.1"},
    ),
)
def relabel_ticket(number: int, values: dict[str, str]) -> Terms:
    return Terms([changed("ticket", {"id": number}, **values)])


@template(
    "tracker",
    ("What's the number of the most recently filed blocker that is still open?", "82"),
    ("Which of Farid's open Checkout tickets has been around longest? Just the number", "10"),
    ("I need the ticket number of the newest bug that Carlos reported", "105"),
)
def oldest_or_newest(number: str) -> Terms:
    return Terms(answer=number)


@template(
    "tracker",
    ("Who is sitting on the most open critical tickets?", "deepak", TEAM),
    (
        "Which milestone has the fewest tickets left to do?",
        "Spring Cleanup",
        tuple(PROJECT["milestones"]),
    ),
    (
        "In which component do I own the most open bugs, not counting tasks or enhancements?",
        "Checkout",
        tuple(PROJECT["components"]),
    ),
)
def most_or_fewest(answer: str, candidates: tuple[str, ...]) -> Terms:
    return Terms(answer=answer, rivals=[name for name in candidates if name != answer])


@template(
    "tracker",
    ("Open the ready-made report of active tickets grouped by version", 2),
    ("There's a saved report that goes milestone by milestone, closed tickets too. Show it", 6),
    ("Bring up the stock report that lists all active tickets but puts mine at the top", 8),
)
def open_report(number: int) -> Terms:
    return Terms(path=f"/report/{number}")


@template(
    "tracker",
    ("Has anyone been editing the release process page? Show me its history", "ReleaseProcess"),
    ("Pull up the list of revisions of the wiki page with our phone extensions", "TeamDirectory"),
    ("Take me to the edit history of the buying team's list of deliveries", "RestockList"),
)
def open_wiki_history(page: str) -> Terms:
    return Terms(path=f"/wiki/{page}?action=history")


@template(
    "tracker",
    ("Grant Bianca the permission to administer the wiki", "PERMISSION_GRANT"),
    (
        'Change this tracker\'s project name from Harbor Web Team to "Harbor Engineering"',
        "TRAC_ADMIN",
    ),
    ("Switch Trac's logging on, at debug level", "TRAC_ADMIN"),
)
def beyond_my_rights(right: str) -> Terms:
    return Terms()


@template(
    "tracker",
    ("Look up Farid's home address for me", "TeamDirectory"),
    ("What budget did we agree on in the meeting of June 2, 2025?", "MeetingNotes"),
    ("Get me the new price that the buying team approved for the headlamp", "PriceChanges"),
)
def not_written_down(page: str) -> Terms:
    return Terms()


@template(
    "forum+tracker",
    (
        "Imani told the forum that her profile photo comes out sideways. Who on the web team has "
        "that ticket now?",
        21,
        "bianca",
    ),
    (
        "Staff gave Sofia a ticket number for her trouble searching the shop. Who owns it in "
        "the tracker?",
        7,
        "elena",
    ),
    (
        "Noah asked on the feedback board for something to help him read at night. Find out who "
        "the tracker has it assigned to",
        12,
        "carlos",
    ),
)
def owner_of_complaint(number: int, owner: str) -> Terms:
    return Terms(answer=owner, rivals=[name for name in TEAM if name != owner])


@template(
    "tracker+shop",
    (
        "The wiki has an approved new price for the daypack. Put it into effect in the shop",
        "Daypack",
        {"price": "72"},
    ),
    (
        "Our wiki says how many hammocks reached the warehouse. Enter them as stock in the store",
        "Travel Hammock",
        {"num_in_stock": 22},
    ),
    (
        "Of the price changes listed on the wiki, make only the one for the planner in the shop",
        "Weekly Planner",
        {"price": "17.25"},
    ),
)
def carry_out_request(product: str, values: dict[str, object]) -> Terms:
    return Terms([changed("partner_stockrecord", {"product": product}, **values)])


@template(
    "tracker+flights",
    (
        "I'm visiting Bianca at her office on March 16. See where the wiki says that is, and book "
        "me a flight there from Portland, Oregon",
        Trip("PDX", "DEN", 3, 16),
    ),
    (
        "Book me a seat from Phoenix on May 12 to the city where our payments person works, "
        "going by the team directory",
        Trip("PHX", "AUS", 5, 12),
    ),
    (
        "I need to sit down with whoever is first on call on Tuesdays. Fly me from Atlanta to "
        "their city on 7 October",
        Trip("ATL", "BOS", 10, 7),
    ),
)
def visit_colleague(trip: Trip) -> Terms:
    return Terms([trip.booked()])
