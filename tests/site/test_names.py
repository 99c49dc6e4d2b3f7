from hypothesis import given, settings
from hypothesis import strategies as st

from arena.site.aliases import Aliases
from arena.site.names import distinct_labels, short_labels


def test_labels_that_start_alike_keep_the_part_that_differs():
    labels = {str(number): f"Introduction to AI 2026 - Group {number}" for number in (1, 11, 12)} | {"x": "Bob" * 9}
    short = ["…2026 - Group 1", "…2026 - Group 11", "…2026 - Group 12", "BobBobBobBobBob…"]
    assert list(short_labels(labels).values()) == short


def test_a_shortened_label_keeps_its_group_number():
    assert short_labels({"a": "Algorithms Group 17 (evening)"}) == {"a": "Algorithms Gr…17"}


def test_a_newcomer_never_takes_an_alias_that_was_given():
    def alone(name):
        return Aliases(b"key", [name], {}).bot(name)

    owners = {}
    first, second = next(
        (owners[alone(name)], name) for name in map(str, range(9999)) if owners.setdefault(alone(name), name) != name
    )
    for early, late in (first, second), (second, first):
        aliases = Aliases(b"key", [early, late], {early: alone(early)})
        assert aliases.bot(early) == alone(early) != aliases.bot(late)
    assert Aliases(b"a new key", [first], {first: alone(first)}).bot(first) != alone(first)


def test_namesakes_are_told_apart_without_moodles_folder_names():
    folders = [f"Kim Lee_{number}_assignsubmission_file" for number in (101, 202)]
    labels = {folders[0]: "Kim Lee", folders[1]: folders[1], "kim": "Kim Lee"}
    assert list(distinct_labels(labels).values()) == ["Kim Lee (101)", "Kim Lee (202)", "Kim Lee (kim)"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["Introduction ", "Group ", "1", " #1", "…"]), min_size=1).map("".join)))
def test_no_two_bots_get_the_same_label_in_full_or_shortened(typed):
    labels = distinct_labels({f"bot{number}": label for number, label in enumerate(typed)})
    assert len(set(labels.values())) == len(set(short_labels(labels).values())) == len(typed)
