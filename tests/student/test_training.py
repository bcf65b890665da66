import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from filelock import FileLock
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from envs import Click, Element, GiveUp, SetupError, Stop, Type
from tests.memory.samples import NAME, NEWS, PAGE, SAVE, SITE, adding
from webagent import Agent
from webagent.api.parts import load_model
from webagent.api.students import lone_student, wary_student
from webagent.episode import Decision, Episode
from webagent.memory.store import Store
from webagent.policies.cascade import Cascade
from webagent.policies.scoring import render_scoring_prompt
from webagent.policies.student import only_looks
from webagent.settings import Settings
from webagent.student.appraisal import Appraisal
from webagent.student.sight import Sight
from webagent.student.weights import Schooling, Student
from webagent.training.corpus import Corpus
from webagent.training.lessons import lessons_of
from webagent.training.replay import Replay
from webagent.training.trainer import Trainer


def begun(episode, steps):
    return replace(episode, steps=episode.steps[:steps])


async def test_it_follows_demonstrations_with_a_new_value(taught):
    student = lone_student(taught.settings)
    plain, keen = adding("Gus"), adding("Gus", "Add Gus as a keen member")
    assert (await student.decide(begun(plain, 0))).action == Type(NAME, "Gus")
    assert (await student.decide(begun(keen, 1))).action == Click(NEWS)
    saving = await student.decide(begun(plain, 1))
    assert saving.action == Click(SAVE)
    assert saving.candidates[0].description == 'click button "Save"'
    assert saving.candidates[0].value > 0.5
    assert "writes" in saving.thought
    assert isinstance((await student.decide(begun(plain, 2))).action, Stop)


def test_training_goes_on_from_its_weights_unless_told_otherwise(taught):
    before = Student.load(taught.settings.student_weights).schooling
    assert (before.sites, before.checked) == ({SITE}, set())
    copy = shutil.copy(taught.settings.student_weights, "copy.safetensors")
    agent = Agent(db=taught.settings.db, student=copy)
    assert agent.train_sync(minutes=1e-9).updates > before.updates
    assert agent.train_sync(minutes=1e-9, fresh=True).updates < before.updates


def test_the_store_is_read_only_as_far_as_training_has_come(taught):
    with closing(Store(taught.settings.db)) as store:
        corpus = Corpus(store, replay := Replay(), Schooling())
        corpus.read(1)
        assert len(replay.examples) in (3, 4)
        corpus.read(1000)
    assert len(replay.examples) == 3 * 3 + 3 * 4


def test_a_resumed_trainer_takes_the_step_that_it_would_have_taken():
    def trainer(student):
        torch.manual_seed(0)
        (replay := Replay(0)).add_examples("all", list(lessons_of(adding("Gus"))))
        return Trainer(student, replay)

    (first := trainer(Student())).study(0)
    first.save(path := Path("weights.safetensors"))
    student = Student.load(path)
    (second := trainer(student)).resume(path)
    second.study(0)
    first.replay = trainer(first.student).replay
    first.study(0)
    torch.testing.assert_close(student.network.state_dict(), first.student.network.state_dict())


@pytest.mark.parametrize("bandit", [True, False])
def test_only_the_bandit_update_turns_the_policy_from_a_failure(bandit):
    torch.manual_seed(0)
    student, replay, episode = Student(), Replay(0), adding("Gus")
    lesson = next(lessons_of(episode))
    replay.experience.append(replace(lesson, advantage=-1))

    def chance():
        appraisal = Appraisal(student.network, Sight(begun(episode, 0)))
        return appraisal.option(lesson.menu.target, lesson.move).say

    before, trainer = chance(), Trainer(student, replay, bandit=bandit)
    for _ in range(4):
        trainer.study(0)
    assert (chance() < before / 2) == bandit


def test_looking_ahead_avoids_what_has_led_to_failure():
    torch.manual_seed(0)
    student, replay, start = Student(), Replay(0), Episode("Get on with it", PAGE)
    for ref, copies, value in ((SAVE, 4, 0), (NEWS, 2, 1)):
        step = replace(adding("Gus").steps[0], decision=Decision(Click(ref), "test"))
        (lesson,) = lessons_of(replace(start, steps=(step,)))
        replay.add_examples("both", [replace(lesson, value_after=value)] * copies * 4)
    trainer = Trainer(student, replay)
    for done in range(25):
        trainer.study(done / 25)
    appraisal = Appraisal(student.network, Sight(start))
    assert appraisal.ranked(looks_ahead=False)[0].action == Click(SAVE)
    assert appraisal.ranked(looks_ahead=True)[0].action == Click(NEWS)


async def test_in_a_cascade_it_leaves_a_declined_change_declined(taught):
    class Declining:
        async def decide(self, episode):
            return Decision(GiveUp("That is not something I have learnt."), "routine")

    assert wary_student(taught.settings, "another site", False, True) == []
    (student,) = wary_student(taught.settings, SITE, after_routines=True, may_stop=True)
    for goal in ("Add Gus as a member", "Show me Gus as a member"):
        decision = await Cascade([Declining(), student]).decide(Episode(goal, PAGE))
        assert decision.action == GiveUp("That is not something I have learnt.")


@pytest.mark.parametrize(
    ("goal", "control", "writes", "allowed"),
    [
        ("Show the members", Element(1, "link", "Members", href="http://a.test/all"), 0, True),
        ("Add a member", Element(1, "link", "Members", href="http://a.test/all"), 0, False),
        ("Show the members", Element(1, "link", "Members", href="http://a.test/all"), 0.5, False),
        ("Show the members", Element(1, "link", "Gus", href="http://a.test/delete/1"), 0, False),
        ("Show the members", Element(1, "link", "Like", href="http://a.test/#"), 0, False),
        ("Show the members", Element(1, "button", "Members"), 0, False),
    ],
)
def test_after_routines_it_may_only_follow_plain_links(goal, control, writes, allowed):
    option = SimpleNamespace(action=Click(1), effects={"writes": writes})
    assert only_looks(Episode(goal, replace(PAGE, elements=(control,))), option) == allowed


def test_what_is_missing_damaged_or_busy_is_named(taught, tmp_path):
    with pytest.raises(SetupError, match="there is no student at"):
        lone_student(Settings())
    with pytest.raises(SetupError, match="there is no store at"):
        Agent().train_sync()
    (damaged := tmp_path / "damaged").write_text("no weights")
    with pytest.raises(SetupError, match="holds no usable student"):
        Agent(db=taught.settings.db, student=damaged).train_sync()
    assert damaged.read_text() == "no weights"
    with FileLock(f"{taught.settings.student_weights}.lock"):  # noqa: SIM117
        with pytest.raises(SetupError, match="another job is training"):
            taught.train_sync()


@pytest.fixture
def tiny_model(tmp_path):
    words = {word: n for n, word in enumerate(["?", '"', "click", "button", "Save", "Help", "end"])}
    splitter = Tokenizer(models.WordLevel(words, unk_token="?"))
    splitter.pre_tokenizer = pre_tokenizers.Whitespace()
    template = "{% for message in messages %}{{ message.content }} {% endfor %}"
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=splitter, eos_token="end", chat_template=template
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    network = LlamaForCausalLM(LlamaConfig(vocab_size=len(words), num_hidden_layers=1, **sizes))
    for part in (tokenizer, network):
        part.save_pretrained(tmp_path / "tiny")
    return f"local:{tmp_path / 'tiny'}"


async def test_a_tuned_model_loads_and_likes_the_demonstrated_step_better(taught, tiny_model):
    agent = Agent(db=taught.settings.db, model=tiny_model, seed=1)
    report = await agent.train(llm=True, out="tuned")
    shown = adding("Gus")
    pairs = [
        (
            render_scoring_prompt(replace(shown, steps=shown.steps[:at]), ()),
            f" {step.description}\n",
        )
        for at, step in enumerate(shown.steps[:-1])
    ]
    before, after = [
        sum(await load_model(Settings(model=name)).score(pairs))
        for name in (tiny_model, f"local:{report.weights}")
    ]
    assert after > before
    with pytest.raises(SetupError, match="tuned is not empty"):
        await agent.train(llm=True, out="tuned")
