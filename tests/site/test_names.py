from hypothesis import given, settings
from hypothesis import strategies as st

from arena.site.names import distinct_labels, short_labels


def test_labels_that_start_alike_keep_the_part_that_differs():
    labels = {str(number): f"Introduction to AI 2026 - Group {number}" for number in (1, 11, 12)} | {"x": "Bob" * 9}
    short = ["…2026 - Group 1", "…2026 - Group 11", "…2026 - Group 12", "BobBobBobBobBob…"]
    assert list(short_labels(labels).values()) == short


def test_namesakes_are_told_apart_without_moodles_folder_names():
    folders = [f"Kim Lee_{number}_assignsubmission_file" for number in (101, 202)]
    labels = {folders[0]: "Kim Lee", folders[1]: folders[1], "kim": "Kim Lee"}
    assert list(distinct_labels(labels).values()) == ["Kim Lee (101)", "Kim Lee (202)", "Kim Lee (kim)"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["Introduction ", "Group ", "1", " #1", "…"]), min_size=1).map("".join)))
def test_no_two_bots_get_the_same_label_in_full_or_shortened(typed):
    labels = distinct_labels({f"bot{number}": label for number, label in enumerate(typed)})
    assert len(set(labels.values())) == len(set(short_labels(labels).values())) == len(typed)
