description: Keeps its wilds and sheds its longest colour.
