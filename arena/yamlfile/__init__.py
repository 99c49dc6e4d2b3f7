"""Reading a hand-written YAML file into pydantic models, with the line of every mistake.

`tree` parses the file and leaves every value as text, so a bot named `007` or `no` keeps its name. The validators in
`fields` read that text as the models ask, and `document` collects the mistakes.
"""

from arena.yamlfile.document import Document, Place, YamlError
from arena.yamlfile.fields import ByName, ListOf, Number, Section, Text, TextOrList
from arena.yamlfile.tree import quoted

__all__ = ["ByName", "Document", "ListOf", "Number", "Place", "Section", "Text", "TextOrList", "YamlError", "quoted"]
