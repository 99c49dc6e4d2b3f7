"""YAML as people write it, read into pydantic models with every mistake tied to its line.

Bytes become text (`decoding`), text a tree whose values are all still text (`tree`), and only the model says what is a
number or a switch (`scalars`, `document`). So a bot named `007` or `no` keeps its name.
"""

from arena.yamlfile.document import Document, Place, Text
from arena.yamlfile.mistakes import YamlError, quoted

__all__ = ["Document", "Place", "Text", "YamlError", "quoted"]
