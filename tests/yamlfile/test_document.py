import random
from datetime import date
from typing import Literal

import pytest
from pydantic import Field

from arena.yamlfile import ByName, Document, ListOf, Section, YamlError
from arena.yamlfile.tree import MAX_BYTES


class Item(Section):
    name: str
    move_ms: int = Field(default=1, ge=1, le=10**9)
    kind: Literal["round-robin", "swiss"] = "swiss"
    on: bool = False


class File(Section):
    items: ListOf[Item] = []
    names: ByName[str, str] = {}
    dates: ByName[str, date] = {}


PLAIN = "items:\n  - name: Zoé\n    move_ms: 1000\n    kind: round-robin\n    on: true\nnames:\n  a: b\n"
MEANT = {"items": [{"name": "Zoé", "move_ms": 1000, "kind": "round-robin", "on": True}], "names": {"a": "b"}}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "f.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        document = Document(path, "f.yaml")
        found = document.read(File)
        document.finish()
        return found.model_dump(exclude_unset=True)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n", "\x85", "\u2028"])
def test_encodings_and_line_ends(read, encoding, bom, line_end):
    assert read((bom + PLAIN).replace("\n", line_end).encode(encoding)) == MEANT
    with pytest.raises(YamlError, match=r"^f\.yaml:8: unknown key"):
        read(f"{bom}{PLAIN}nope: 1".replace("\n", line_end).encode(encoding))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "encoding"), [("Иван", "cp1251"), ("Zoé", "cp1252"), ("山田", "shift-jis")])
def test_a_code_page_is_never_guessed(read, name, encoding, line_end):
    with pytest.raises(YamlError, match=r"^f\.yaml:2: .*save it as UTF-8"):
        read(PLAIN.replace("Zoé", name).replace("\n", line_end).encode(encoding))


@pytest.mark.parametrize("text", ["a\xa0b", "\u3000山田\u3000", "a\tb", "a\u200bb", "\u201ca\u201d", "a\u202f b"])
@pytest.mark.parametrize("quotes", ["''", '""', "\u201c\u201d"])
@pytest.mark.parametrize("space", [" ", "\t", "\xa0"])
def test_quoted_text_is_never_rewritten(read, text, quotes, space):
    typed = f"# it's\r\nnames:\r\n{space}a:{space}&x{space}{quotes[0]}{text}{quotes[1]}{space}\r\n{space}b: *x"
    assert read(typed) == {"names": {"a": text, "b": text}}


def test_each_bad_value_of_a_mapping_has_its_own_line(read):
    assert read("dates: {ann: 2027-01-31}") == {"dates": {"ann": date(2027, 1, 31)}}
    with pytest.raises(YamlError, match=r"^f.yaml:2: ann: 'soon' is not valid.*\nf.yaml:4: cy: '2027-02-30' is not"):
        read("dates:\n  ann: soon\n  bob: 2027-01-31\n  cy: 2027-02-30")


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("  ", "\t"),
        PLAIN.replace("\n  ", "\n\t"),
        PLAIN.replace("    ", "\t"),
        PLAIN.replace(": ", ":\t").replace("\n", "\t# note\n"),
        PLAIN.replace(" ", "\u00a0"),
        PLAIN.replace("Zoé", "\u201cZoé\u201d"),
        f"```yaml\n{PLAIN}```\n",
        f"---\n{PLAIN}---\n",
        "\u200b" + PLAIN,
        *(PLAIN.replace("move_ms", key) for key in ["move-ms", "Move MS", "moveMs"]),
        *(PLAIN.replace("round-robin", kind) for kind in ["Round Robin", "round_robin", "ROUNDROBIN"]),
        *(PLAIN.replace("1000", number) for number in ['"1000"', "1,000", "1_000", "1 000", "1e3", "1000.0", "01000"]),
        *(PLAIN.replace("true", switch) for switch in ["yes", "On", "'TRUE'", "1"]),
        '{\n\t"items":[{"name":"Zo\\u00e9","move_ms":1000,"kind":"round-robin","on":true}],\n\t"names":{"a":"b"}}',
        "x-base: &base {move-ms: 5, on: yes}\n" + PLAIN.replace("on: true", "<<: *base"),
        PLAIN.replace("on: true", "<<: [{on: yes}, {on: no}]"),
    ],
)
def test_other_spellings_mean_the_same(read, text):
    assert read(text) == MEANT


def test_text_stays_as_typed(read):
    names = read('names: {007: 1.10, no: 0x10, null: "~", 1e3: "\\ud83e\\udd89"}')["names"]
    assert names == {"007": "1.10", "no": "0x10", "null": "~", "1e3": "\U0001f989"}


@pytest.mark.parametrize("text", ["", "# nothing\n", "items:\nnames: ~\n", "items:\n  -\n"])
def test_empty_sections_take_their_defaults(read, text):
    assert read(text) in ({}, {"items": []})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\nitms: []", "2: unknown key 'itms'. Did you mean 'items'"),
        ("move_ms: 3", "1: unknown key 'move_ms'. It belongs under 'items'"),
        ("base: &b {}", "must start with 'x-'"),
        ("names: {}\nNames: {}", "2: 'Names' repeats 'names' on line 1"),
        ("names:\n  owl: a\n  OWL: b", "3: names: 'OWL' repeats 'owl' on line 2"),
        ("names:\n  Zoé: a\n  Zoe\u0301: b", "3: names: .* repeats 'Zoé' on line 2"),
        ("items: [{name: a, x-note: b}]", "unknown key 'x-note'"),
        ("items:\n  - name: a\n\ton: yes\nnames: {a: 'b", "4: .*Close the quote"),
        pytest.param(f"x-a: &a {'a' * 10_000}\nx-b: [{'*a, ' * 500}]", "50,000 values", id="long text"),
        ("items:\n- {}", "2: name: this is missing"),
        ("items:\n- name: a\n  move_ms: 0", "3: move_ms: it must be at least 1"),
        ("items: [{name: a, move_ms: 1e99}]", "it must be at most 1,000,000,000"),
        ("items: [{name: a, move_ms: 10ms}]", "'10ms' is not a whole number"),
        ("items: [{name: a, move_ms: 1.5}]", "'1.5' is not a whole number"),
        ("items: [{name: a, move_ms: 1.000}]", "could be a fraction or thousands"),
        ("items: [{name: a, move_ms:3}]", "a space after the colon"),
        ("items: [{name: a, on: maybe}]", "Write true or false"),
        ("items: [{name: a, kind: swis}]", "Did you mean 'swiss'"),
        ("items:\n  name: a", "1: items: found keys. Write a list"),
        ("names:\n  a: 'b\n  c: d\n", "2: .*Close the quote"),
        ("\nitems: [a, b\nnames: {}\n", r"2: .*close the '\['"),
        ('names: {a: "c:\\qux"}', "a backslash is special"),
        ("names:\n  a: b\n   c: d", "3: .*Line the key up"),
        ("names: *nowhere", "no anchor '&nowhere'"),
        ("names: &a {x: *a}", "no anchor '&a' ends before"),
        ("names: {<<: text}", "can only bring in keys"),
        ("names: {[a]: b}", "a key must be text"),
        ("names: !!python/object:os.system {}", "tag .* is not supported"),
        ("names: {}\n---\nitems: []", "3: a second document"),
        ("items:\n\t- a:\n\t\tb: c", "2: .*width of a tab"),
        ("names:\n  a: \x1b[31m", "2: the control character U\\+001B"),
        ("# é\n".encode() + b"names: {a: \xe9}", "2: this line is not Unicode"),
        pytest.param(b"#" * (MAX_BYTES + 1), "over the limit of 1 MiB", id="size"),
        pytest.param("names: " + "[" * 5000, "nested over 20 levels", id="depth"),
    ],
)
def test_a_mistake_has_its_line_cause_and_fix(read, content, message):
    with pytest.raises(YamlError, match=f"^f.yaml:.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("step", "message"),
    [("[*P, *P, *P, *P]", "50,000 values"), ("{<<: [*P, *P, *P, *P]}", "50,000 values"), ("[*P]", "nested over")],
)
def test_aliases_count_at_their_full_size(read, step, message):
    lines = [f"x-{n}: &a{n} " + step.replace("P", f"a{n - 1}") for n in range(1, 40)]
    with pytest.raises(YamlError, match=message):
        read("\n".join(["x-0: &a0 {k: v}", *lines]))


def test_a_flood_of_mistakes_is_cut_short(read):
    with pytest.raises(YamlError, match="Stopped after 100 mistakes") as caught:
        read("".join(f"k{n}: 1\n" for n in range(500)))
    assert str(caught.value).count("\n") == 100


@pytest.mark.slow
def test_damaged_files_are_read_or_refused(read):
    rng = random.Random(1)
    pieces = [*"\t\n\r\"'\\[]{}:,-?&*!|>%#@\0~ ", "<<: ", "&a ", "*a", "---\n", "%YAML 1.3\n", '"\\UFFFFFFFF"', "\xff"]
    pieces += ['"\\ud800"', "!!", "!<", "%TAG ", "|9", "? "]
    refused = 0
    for _ in range(800):
        data = bytearray(PLAIN.encode())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(3)] = rng.choice(pieces).encode("latin-1")
        try:
            read(bytes(data))
        except YamlError as error:
            refused += 1
            assert all(line.startswith("f.yaml:") and line.isprintable() for line in str(error).split("\n"))
    assert 0 < refused < 800
