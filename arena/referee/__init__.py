"""Refereeing games between players: bots' processes, their clocks and their faults, and replays."""
