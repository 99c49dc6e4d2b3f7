"""Tables at which people play against bots. Each runs in a process of its own, and nothing here knows of the web."""
