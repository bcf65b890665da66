"""Name what a trace does, in the site's own words, with a small model choosing among them."""

import re
from urllib.parse import urlsplit

from webagent.forms import heading_above, messages
from webagent.language.acts import UNDOING, VERBS, leading_verb
from webagent.language.words import WORD, content_stems, is_content, mentions, singular
from webagent.models.encoder import CLOSE, likeness
from webagent.models.model import Scorer
from webagent.routines.labelled import QUERIES
from webagent.routines.routine import name_of
from webagent.routines.trace import Trace

MAX_WORDS = 24
LONGEST_NAME = 6
PREPOSITIONS = ("for", "in", "to", "on", "from", "about")
SAVING = re.compile(r"save|update|apply", re.IGNORECASE)
SAVING_NEW = re.compile(r"save (?!changes|settings|(?:and|as|for|to)\b)\w", re.IGNORECASE)
UNDONE = re.compile(r"\b(\w+) (?:was |has been )?(?:deleted|removed|cancell?ed)\b")
JOINTS = {"subscribe": "to ", "unsubscribe": "from ", "reply": "to ", "vote": "in "}
VAGUE = {"apply", "send", "set", "make", "update", "change", "continue"}
"""Verbs that say little on a button, where an earlier control or a heading may say more."""
MECHANICS = {"confirm", "complete", "continue", "finish", "next", "review", "select", "yes"}
"""Words for moving through a form, which say nothing of what the form is for."""

VISITS = """\
Each visit to a website is followed by what the visitor wanted done, in a few words.

Pressed: Check tables, 7:30 pm, Complete reservation
Result: Reservation complete. Your table is reserved.
Wanted: reserve a table

Pressed: Contact us, Submit
Result: Thank you. Your message has been sent.
Wanted: send a message

Pressed: Find recipes
Result: 12 recipes with leeks
Wanted: search for a recipe

Pressed: My orders, Cancel, Yes
Result: Orders. Order 5521 was cancelled.
Wanted: cancel an order

"""


async def name_intent(model: Scorer, trace: Trace) -> tuple[str, str]:
    """A verb with its object, and the same with `{}` where the record's name goes."""
    routine = trace.routine
    thing = _thing(trace)
    phrase = _stated(trace) if routine.writes else ""
    where = name_of(trace.clicks[0].before).lower()
    if not routine.writes and all(f.kind == "text" for f in routine.fields if f.required):
        at_home = "search" in where or likeness(routine.fields[0].name, QUERIES) >= CLOSE
        intent = "search the site" if at_home else f"filter the {where}"
        return intent, intent
    if not phrase and routine.writes and _edits(trace):
        phrase = "edit" if trace.record else f"update the {' '.join(where.split(': ')[::-1])}"
    phrase = phrase or await _guessed(model, trace)
    if not phrase:
        return "", ""
    verb, _, rest = phrase.partition(" ")
    if not rest and UNDOING.match(verb) and (collection := _collection_left(trace)):
        return f"{verb} from the {collection}", f"{verb} {{}} from the {collection}"
    if not rest and UNDOING.match(verb) and (part := _part_undone(trace, where)):
        if not trace.record:
            return (f"{verb} {part} from the {where}",) * 2
        return f"{verb} {part}", f"{verb} {part} from {{}}"
    if not trace.record:
        rest = (
            _with_article(singular(where.rpartition(": ")[2]) or "item")
            if not rest
            else rest.replace("this ", f"the {where} ")
        )
        if verb == "clear" and not content_stems(rest) & content_stems(where):
            rest += f" in the {where.rpartition(': ')[2]}"
        return f"{verb} {rest}", f"{verb} {rest}"
    the_thing = f"the {thing} {{}}" if thing and not mentions(trace.record, thing) else "{}"
    joint, _, noun = rest.partition(" ")
    if rest in ("details", "information") or (joint in PREPOSITIONS and noun == thing):
        rest = ""
    if rest.partition(" ")[0] in PREPOSITIONS:
        return phrase, f"{verb} {{}} {rest}"
    if (
        rest.startswith("this ")
        or not rest
        or (thing and content_stems(rest) == content_stems(thing))
    ):
        noun = re.sub(r"^(?:this|an?) ", "", rest) or thing or "item"
        joint = JOINTS.get(verb, "")
        patterns, phrase = {f"{verb} {joint}{the_thing}"}, f"{verb} {joint}{_with_article(noun)}"
    else:
        patterns = {f"{phrase} {joint} {the_thing}" for joint in PREPOSITIONS}
    said = {pattern.format(f'"{trace.record}"'): pattern for pattern in patterns}
    return phrase, said[(await _ranked(model, "Could you please", set(said)))[0]]


def _stated(trace: Trace) -> str:
    """What the site's own controls and headings call it, if one of them is an order."""
    pressed = [stage.name for stage in reversed(trace.routine.stages) if not stage.leads_to]
    last = trace.clicks[-1]
    above = heading_above(last.target, last.before) if last.target else ""
    paths = (urlsplit(write.endpoint).path for write in last.after.writes)
    commands = [word for path in paths for word in path.strip("/").split("/")[-1:] if word in VERBS]
    names = [*pressed, name_of(last.before), above, *commands]
    blank = not any(field.value for field in trace.routine.fields)
    phrases = []
    for name in names:
        name = name.replace(trace.record, "") if trace.record else name
        words = re.sub(
            r"\(.*?\)|[^\w\s'’-]|\w*\d\w*|\b(?:selected|again)\b", "", name.lower()
        ).split()
        words = words[: words.index("and")] if "and" in words else words
        verb = "add" if blank and SAVING_NEW.match(name) else leading_verb(name)
        verb = verb or ("save" if words[:2] in (["save", "for"], ["save", "to"]) else None)
        if verb and len(words) <= LONGEST_NAME and "or" not in words:
            rest = " ".join(words[1:])
            bare = rest and not re.match(r"(?:an?|the|this|my|your|all|to|for|from|as|me)\b", rest)
            phrases.append(f"{verb} {_with_article(rest) if bare else rest}".strip())
    telling = [phrase for phrase in phrases if phrase.split()[0] not in VAGUE]
    # "Delete" says less than "delete an address", which the same trace may offer as well.
    fuller = [each for each in telling if " " in each and each.split()[0] == telling[0].split()[0]]
    vague = [each for each in phrases if " " in each and "changes" not in each]
    return next(iter(fuller + telling + vague), "").replace("your ", "my ")


def _collection_left(trace: Trace) -> str:
    """The list that a record was taken off, if both the write's address and the page name one."""
    last = trace.clicks[-1]
    paths = " ".join(urlsplit(write.endpoint).path for write in last.after.writes)
    plurals = re.findall(r"(?<=/)[a-z]{4,}s(?=/)", paths)
    lead = last.target.context.partition(f" {last.target.name}")[0] if last.target else ""
    said = {
        span.end: singular(word)
        for word in plurals
        for span in mentions(lead, word)
        if trace.record and word not in trace.routine.start
    }
    return said[max(said)] if said else ""


def _part_undone(trace: Trace, where: str) -> str:
    """What a bare "Delete" took from a page that is about one thing, and is still there."""
    last = trace.clicks[-1]
    is_list = not trace.record and singular(where) != where
    if is_list or name_of(last.after) != name_of(trace.clicks[0].before):
        return ""
    said = UNDONE.search(" ".join(messages(last)))
    return _with_article(said[1].lower() if said else "item" if not trace.record else "entry")


def _edits(trace: Trace) -> bool:
    """Whether its form shows what is there already, or its button speaks of keeping changes."""
    last = trace.routine.stages[-1]
    alone = not any(stage.fields for stage in trace.routine.stages[:-1])
    return (alone and any(field.value for field in last.fields)) or bool(SAVING.match(last.name))


def _thing(trace: Trace) -> str:
    """What the site's addresses call the record: "topic" in `/topic/*`."""
    words = re.findall(r"/([a-z]{4,})/\*", trace.routine.subject or "")
    thing = singular(words[-1]) if words else ""
    views = [seen for step in trace.clicks for seen in (step.before, step.after)]
    said = " ".join(seen.text for seen in views)
    if not thing or re.search(rf"\b{thing}\b", said, re.IGNORECASE):
        return thing
    is_section = any(e.name.lower() == words[-1] for seen in views for e in seen.elements)
    return thing if mentions(said, thing) and not is_section else ""


def _with_article(noun: str) -> str:
    plural = singular(noun.split()[-1]) != noun.split()[-1] or "s " in noun
    return noun if plural else f"{'an' if noun[0] in 'aeio' else 'a'} {noun}"


async def _guessed(model: Scorer, trace: Trace) -> str:
    """The likeliest verb and noun among all the words that the site used on the way."""
    routine, end = trace.routine, trace.clicks[-1].after
    pressed = [stage.name for stage in routine.stages]
    result = [*end.headings[:1], *end.alerts] or [end.title]
    titles = [heading for step in trace.clicks for heading in step.before.headings[:1]]
    text = " ".join([*reversed(pressed), *result, *titles])
    for value in filter(None, (*trace.values.values(), trace.record)):
        text = text.replace(value, "")
    found = (word.lower() for word in WORD.findall(text) if word.isalpha() and is_content(word))
    words = list(dict.fromkeys(found))[:MAX_WORDS]
    words = [word for word in words if not _bases(word) & MECHANICS]
    verbs = {base for word in words for base in _bases(word)}
    # It may claim no change unless one was sent.
    verbs = verbs & VERBS if routine.writes else {"search"}
    prompt = f"{VISITS}Pressed: {', '.join(pressed)}\nResult: {'. '.join(result)}\nWanted:"
    phrases = {
        f"{verb}{particle} {_with_article(noun)}\n"
        for verb in (await _ranked(model, prompt, verbs))[:3]
        for particle in ("", " for")
        for noun in map(singular, words)
        if verb not in _bases(noun)
    }
    return next(iter(await _ranked(model, prompt, phrases)), "").strip()


async def _ranked(model: Scorer, prompt: str, phrases: set[str]) -> list[str]:
    ordered = sorted(phrases)
    if len(ordered) < 2:
        return ordered
    scores = await model.score([(prompt, f" {each}") for each in ordered])
    return [phrase for _, phrase in sorted(zip(scores, ordered, strict=True), reverse=True)]


def _bases(word: str) -> set[str]:
    """What the verb behind a word might be; the model discards the misspelt ones."""
    root = re.sub(r"(?<=\w{3})(?:ed|ing|ation)$", "", word)
    return {word} if root == word else {root, f"{root}e", re.sub(r"(\w)\1$", r"\1", root)}
