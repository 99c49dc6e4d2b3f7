"""What is counted for each seat over a game."""

from dataclasses import dataclass


@dataclass(slots=True)
class Tally:
    """One seat's counters."""

    rounds_won: int = 0
    conceded: int = 0
    bluffs: int = 0
    challenges: int = 0
    challenges_won: int = 0
    missed_calls: int = 0
    catches: int = 0
    draws_by_choice: int = 0
