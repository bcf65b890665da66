"""Fills the forum from board.toml."""

import random
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from django.contrib.auth.models import Group, User
from machina.apps.forum.models import Forum
from machina.apps.forum_conversation.forum_polls.models import TopicPoll
from machina.apps.forum_conversation.models import Post, Topic
from machina.apps.forum_permission.shortcuts import assign_perm

from envs.sites.django_site import PASSWORD

FIRST_DAY = datetime(2025, 1, 10, 8, tzinfo=UTC)
DAYS_OF_HISTORY = 270
READING = ("see_forum", "read_forum", "download_file")
POSTING = (
    "start_new_topics",
    "reply_to_topics",
    "edit_own_posts",
    "delete_own_posts",
    "post_without_approval",
    "create_polls",
    "vote_in_polls",
    "attach_file",
)
MODERATING = ("lock_topics", "move_topics", "approve_posts", "post_stickies")


def seed() -> None:
    board = tomllib.loads(Path(__file__).with_name("board.toml").read_text(encoding="utf-8"))
    chance = random.Random(7)
    users = [
        User.objects.create_user(name, f"{name}@example.com", PASSWORD, date_joined=FIRST_DAY)
        for name in board["members"]
    ]
    me, others = users[0], users[1:]
    members = Group.objects.create(name="Members")
    members.user_set.set(users)
    for entry in board["forums"]:
        forum = _add_forum(entry, members, moderator=me)
        gap = DAYS_OF_HISTORY / len(entry["topics"])
        for index, (subject, posts) in enumerate(entry["topics"].items()):
            started = FIRST_DAY + timedelta(days=gap * (index + chance.random() / 2))
            _add_topic(forum, subject, posts, started, views=chance.randrange(20, 900))
    for subject, entry in board["awaiting_approval"].items():
        forum = Forum.objects.get(name=entry["forum"])
        started = FIRST_DAY + timedelta(days=DAYS_OF_HISTORY + chance.random())
        _add_topic(forum, subject, [entry["post"]], started, views=0, approved=False)
    for subject, entry in board["polls"].items():
        _add_poll(Topic.objects.get(subject=subject), entry, others)
    marked = {mark: Topic.objects.filter(subject__in=on) for mark, on in board["marks"].items()}
    marked["sticky"].update(type=Topic.TOPIC_STICKY)
    marked["locked"].update(status=Topic.TOPIC_LOCKED)
    me.topic_subscriptions.set(marked["subscribed"])


def _add_forum(entry: dict[str, Any], members: Any, moderator: Any) -> Any:
    category, _ = Forum.objects.get_or_create(name=entry["category"], type=Forum.FORUM_CAT)
    forum = Forum.objects.create(
        parent=category, type=Forum.FORUM_POST, name=entry["name"], description=entry["description"]
    )
    grants: list[tuple[tuple[str, ...], Any]] = [(READING, members)]
    if not entry.get("read_only"):
        grants += [(POSTING, members), (MODERATING, moderator)]
    for rights, holder in grants:
        for right in rights:
            assign_perm(f"can_{right}", holder, forum)
    if not category.children.exclude(pk=forum.pk).exists():
        assign_perm("can_see_forum", members, category)
        assign_perm("can_read_forum", members, category)
    return forum


def _add_topic(
    forum: Any, subject: str, posts: list[str], when: datetime, views: int, approved: bool = True
) -> None:
    said = [post.split(": ", 1) for post in posts]
    topic = Topic.objects.create(
        forum=forum,
        subject=subject,
        poster=User.objects.get(username=said[0][0]),
        type=Topic.TOPIC_POST,
        status=Topic.TOPIC_UNLOCKED,
        views_count=views,
        approved=approved,
    )
    for index, (name, text) in enumerate(said):
        post = Post.objects.create(
            topic=topic,
            poster=User.objects.get(username=name),
            subject=f"Re: {subject}" if index else subject,
            content=text,
            approved=approved,
        )
        posted = when + timedelta(minutes=170 * index)
        Post.objects.filter(pk=post.pk).update(created=posted, updated=posted)
    topic.created = when
    topic.update_trackers()


def _add_poll(topic: Any, entry: dict[str, Any], voters: list[Any]) -> None:
    poll = TopicPoll.objects.create(topic=topic, question=entry["question"], max_options=1)
    undecided = iter(voters)
    for text, votes in entry["votes"].items():
        option = poll.options.create(text=text)
        for _ in range(votes):
            option.votes.create(voter=next(undecided))
