"""Choosing a tournament's field: which version of each entrant plays, under its deadline or once it is frozen."""

import math
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from arena.model.jury import JuryAct
from arena.model.settings import Qualifiers, Settings
from arena.model.tournament import Freeze, Participant, Tournament
from arena.model.version import Version
from arena.store import Store
from arena.text import join_words
from arena.times import show_time
from arena.tournament.entrants import EntrantVersions
from arena.tournament.file import Contest
from arena.tournament.formats import FORMATS
from arena.tournament.startup import LOST_SNAPSHOT, StartupChecks

LATE = "Nothing was handed in by the deadline."
DISQUALIFIED = "It is disqualified."
_NOT_IN_FILE = "It is no longer in the tournament file."


@dataclass
class FieldChooser:
    """Chooses the fields of one run. `failures` gathers each latest version that cannot play, and `acts` the jury's."""

    contest: Contest
    store: Store
    entrants: EntrantVersions
    checks: StartupChecks
    now: datetime
    warn: Callable[[str], object]
    recheck: bool = False  # also check the versions that were in the field already
    failures: dict[str, str] = field(default_factory=dict)
    acts: list[JuryAct] = field(default_factory=list)

    def choose(self, tournament: Tournament, names: Iterable[str], before: Tournament | None, freeze: bool) -> None:
        """Give an open tournament its field. It is frozen if `freeze` says so, or if its deadline has passed."""
        settings, deadline = tournament.settings, tournament.settings.deadline
        frozen_at = deadline if deadline and deadline <= self.now else self.now if freeze else None
        cutoffs = {
            name: settings.extensions.get(name, frozen_at or deadline) for name in sorted({*names, *settings.against})
        }
        tournament.participants = self._enter(tournament, cutoffs, before.participants if before else ())
        if late := [each.bot.name for each in tournament.participants if each.excluded == LATE]:
            self.warn(
                f"{tournament.name} is played without {join_words(late)}: nothing was received by its deadline. "
                "If a bot was on time elsewhere, pass it to `arena submit --received TIME`, and then run "
                f"`arena freeze --undo --tournament {shlex.quote(tournament.name)}`."
            )
        if frozen_at:
            tournament.frozen = Freeze(frozen_at, tournament.participants, self._still_open(settings))

    def keep(self, stored: Tournament, wanted: Settings, next_in_line: Callable[[], Sequence[str]]) -> Tournament:
        """A frozen tournament as it stands, apart from extensions, disqualified qualifiers and added games."""
        assert stored.frozen
        settings = self._kept_settings(stored.settings, wanted)
        granted = [name for name, end in wanted.extensions.items() if stored.settings.extensions.get(name) != end]
        for name in granted:
            self.acts.append(
                JuryAct(self.now, "extension", stored.name, name, f"Until {show_time(wanted.extensions[name])}.")
            )
        kept = {each.bot.name: each for each in stored.frozen.field}
        extended = {*granted, *stored.frozen.open_extensions}
        if isinstance(settings.bots, tuple) and isinstance(wanted.bots, tuple):
            joined = [name for name in wanted.bots if name in extended and name not in kept]
            settings = settings.model_copy(update={"bots": (*settings.bots, *joined)})
        tournament = Tournament(settings, stored.seed, stored.level, disqualified=stored.disqualified)
        eligible = {*kept, *settings.bots} if isinstance(settings.bots, tuple) else kept.keys()
        reopened = sorted(eligible & extended & self.contest.bots.keys())
        for each in self._enter(
            tournament, {name: settings.extensions[name] for name in reopened}, stored.participants
        ):
            kept[each.bot.name] = each
        participants = tuple(kept[name] for name in sorted(kept))
        tournament.frozen = Freeze(stored.frozen.at, participants, self._still_open(settings))
        tournament.participants = participants
        if isinstance(settings.bots, Qualifiers):
            self._replace_disqualified(tournament, stored, settings.bots, next_in_line)
        return tournament

    def _replace_disqualified(
        self, tournament: Tournament, stored: Tournament, source: Qualifiers, next_in_line: Callable[[], Sequence[str]]
    ) -> None:
        assert tournament.frozen
        out = self.store.jury.disqualified(source.source).keys() - set(tournament.settings.against)
        staying = [each for each in tournament.participants if each.bot.name not in out]
        original = {each.bot.name for each in tournament.participants}
        if not (places := len(original) - len(staying)):
            return
        # Those that have moved up already keep their places, whatever the qualifier's standings are by now.
        moved_up = [each for each in stored.participants if each.bot.name not in original | out][:places]
        taken = original | {each.bot.name for each in moved_up}
        names = [name for name in next_in_line() if name not in taken] if len(moved_up) < places else []
        cutoffs = dict.fromkeys(names[: places - len(moved_up)], tournament.frozen.at)
        entered = (*staying, *moved_up, *self._enter(tournament, cutoffs, ()))
        tournament.participants = tuple(sorted(entered, key=lambda each: each.bot.name))

    def _kept_settings(self, stored: Settings, wanted: Settings) -> Settings:
        """The stored settings, with the changes that a frozen tournament allows. Any other draws a warning."""
        length = FORMATS[stored.format].length_key
        settings = stored.model_copy(update={"extensions": stored.extensions | wanted.extensions})
        has_qualifier = Qualifiers in (type(stored.bots), type(wanted.bots))
        ignored = changed_keys(settings, wanted, ignoring=["extensions", *([] if has_qualifier else ["bots"])])
        # With any other change, the file may mean a new tournament that happens to have this name.
        if ignored == [length] and (getattr(wanted, length) or 0) > (getattr(stored, length) or math.inf):
            return settings.model_copy(update={length: getattr(wanted, length)})
        if ignored:
            self.warn(
                f"{stored.name} is frozen, so it ignores the change to {join_words(f'`{key}`' for key in ignored)}. "
                "To start a new tournament, give it another `name`. To change this one and its results, run "
                f"`arena freeze --undo --tournament {shlex.quote(stored.name)}`."
            )
        return settings

    def _still_open(self, settings: Settings) -> tuple[str, ...]:
        return tuple(name for name, end in settings.extensions.items() if end > self.now)

    def _enter(
        self, tournament: Tournament, cutoffs: Mapping[str, datetime | None], before: Sequence[Participant]
    ) -> tuple[Participant, ...]:
        """Enter each entrant's latest version, or else its last working one. One with neither is excluded."""
        settings, earlier = tournament.settings, {each.bot.name: each for each in before}
        entered: dict[str, Participant] = {}
        queues: dict[str, list[Version]] = {}
        for name, cutoff in cutoffs.items():
            is_opponent = name in self.contest.house or name in settings.against  # the deadline is for entrants
            versions = self.entrants.candidates(name, None if is_opponent else cutoff)
            if name in tournament.disqualified and name in earlier and not earlier[name].excluded:
                entered[name] = earlier[name]  # it keeps its place in the schedule, so no other bot's games change
            elif name in tournament.disqualified or name not in self.contest.bots or not versions:
                reason = (
                    DISQUALIFIED
                    if name in tournament.disqualified
                    else LATE
                    if name in self.contest.bots
                    else _NOT_IN_FILE
                )
                entered[name] = replace(self.entrants.participant(name, None, None), excluded=reason)
            else:
                queues[name] = versions
        while queues:
            trying = {name: versions.pop(0) for name, versions in queues.items()}
            for name, failure in self._check(trying, settings, earlier).items():
                version, latest = trying[name], entered.get(name)
                participant = self.entrants.participant(name, version, earlier.get(name))
                if failure:
                    self.failures.setdefault(name, failure)
                # Excluding a version that has played would let it withdraw its losses. Its missing games wait.
                if not failure or self.store.has_played(version.bot, settings):
                    entered[name], queues[name] = participant, []
                    if latest and latest.excluded:
                        self.warn(
                            f"Version {latest.version} of {name} cannot play, so version {version.number} plays on in "
                            f"{tournament.name}. " + latest.excluded.partition("\n")[0]
                        )
                elif not latest:
                    entered[name] = replace(participant, excluded=failure)
            queues = {name: versions for name, versions in queues.items() if versions}
        return tuple(entered[name] for name in cutoffs)

    def _check(
        self, versions: Mapping[str, Version], settings: Settings, earlier: Mapping[str, Participant]
    ) -> dict[str, str | None]:
        """Why each version cannot play, or None. One that is in the field already is checked only when it must play."""
        known = {each.bot: each.excluded for each in earlier.values()}
        doubtful = [
            each for each in versions.values() if each.bot.hash and (self.recheck or known.get(each.bot, "new"))
        ]
        failures = self.checks.failures([each.bot for each in doubtful], settings)
        results: dict[str, str | None] = {
            name: None if each.bot.hash else each.detail for name, each in versions.items()
        }
        for version in doubtful:
            failure = failures.get(version.bot)
            if not self.checks.is_real:
                failure = known.get(version.bot) or (version.detail if version.verdict == "failed" else None)
            elif failure == LOST_SNAPSHOT:
                continue  # no entrant is excluded for that: its games wait
            else:
                self.entrants.record_check(version, failure)
            results[version.bot.name] = failure
        return results


def changed_keys(old: Settings, new: Settings, ignoring: Sequence[str] = ()) -> list[str]:
    """The keys of the tournament file in which two settings differ."""
    return [key for key in Settings.model_fields if key not in ignoring and getattr(old, key) != getattr(new, key)]
