"""Deciding which entrant each person on the roster belongs to.

It goes by who they are, and never by what they or their team are called. A person alone has one entrant for good. A
team is the stored team with which it shares members. Only an entrant that has never been on a roster is found by name.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from arena.bots.names import MAX_NAME, student_in, unused
from arena.model.entrant import Membership
from arena.text import clip, join_words, suggestion
from arena.tournament.file.known import Known
from arena.tournament.file.roster import Person, Roster, folded, letters, with_id

Group = tuple[Person, ...]
"""The people who share one entrant: a team, or one person."""


def roster_of(
    people: Sequence[Person], known: Known, bots: Sequence[str], house: Iterable[str], mistake: Callable[[str], object]
) -> Roster:
    """The roster, with each person's entrant. `bots` are the names of the contest's bots, other than the `house`."""
    groups = _groups(people)
    entrants = _chosen_by_organiser(groups, known, mistake)
    entrants |= _recognised([group for group in groups if group not in entrants], known, set(entrants.values()))
    reserved = {name.casefold() for name in house}
    entrants |= _found_by_name(groups, entrants, _never_on_a_roster(bots, known), reserved)
    entrants |= _teams_named_without_signs(groups, entrants, known)
    taken = {*reserved, *known.by_folded_name, *(name.casefold() for name in (*bots, *entrants.values()))}
    entrants |= _new_names([group for group in groups if group not in entrants], groups, taken)
    return _roster(people, entrants)


def _groups(people: Sequence[Person]) -> list[Group]:
    groups: defaultdict[str | Person, list[Person]] = defaultdict(list)
    for person in people:
        groups[folded(person.team) or person].append(person)
    return [tuple(group) for group in groups.values()]


def _roster(people: Iterable[Person], entrants: Mapping[Group, str]) -> Roster:
    bots = {person: bot for group, bot in entrants.items() for person in group}
    return Roster([replace(person, bot=bots[person]) for person in people])


def _chosen_by_organiser(groups: Sequence[Group], known: Known, mistake: Callable[[str], object]) -> dict[Group, str]:
    """The entrants that the roster's column `entrant` names."""
    chosen: dict[Group, str] = {}
    for group in groups:
        typed = sorted({person.bot for person in group if person.bot})
        if not typed:
            continue
        entrant = known.entrants.get(typed[0]) or known.by_folded_name.get(typed[0].casefold())
        if len(typed) > 1:
            mistake(f"the team '{group[0].team}' has the entrants {join_words(typed)}. Keep one of them.")
        elif not entrant:
            advice = suggestion(typed[0], known.entrants)
            mistake(f"no entrant is named '{typed[0]}'. For someone new, leave `entrant` empty. {advice}".strip())
        elif entrant.name in chosen.values():
            mistake(f"the entrant '{entrant.name}' is given twice. Put its people in one team, or remove one.")
        else:
            chosen[group] = entrant.name
    return chosen


def _recognised(groups: Sequence[Group], known: Known, taken: set[str]) -> dict[Group, str]:
    """The stored entrant of each group that has one. Where two groups could have one entrant, the surer gets it."""
    by_key: defaultdict[str, list[Membership]] = defaultdict(list)
    for membership in known.memberships:
        by_key[membership.key].append(membership)
    people = [person for group in groups for person in group]
    namesakes = Counter(folded(person.name) for person in people)

    def memberships_of(person: Person) -> list[Membership]:
        keys = person.all_keys if namesakes[folded(person.name)] == 1 else person.keys
        return next((by_key[key] for key in keys if key in by_key), [])

    team_sizes = Counter(each.entrant for person in people for each in memberships_of(person) if each.is_present)
    claims: list[tuple[tuple[int, ...], Group, str]] = []
    for group in groups:
        memberships = [each for person in group for each in memberships_of(person)]
        staying = Counter(each.entrant for each in memberships if each.is_present)
        for name in sorted({each.entrant for each in memberships}):
            team = known.entrants[name].team
            if not group[0].team:
                if not team:
                    claims.append(((group[0].keys[0] in by_key, staying[name]), group, name))
            elif team != "":
                has_its_name = folded(group[0].team) in (folded(name), folded(team or name))
                if has_its_name or 2 * staying[name] > team_sizes[name]:
                    claims.append(((1 + has_its_name, staying[name]), group, name))
    found: dict[Group, str] = {}
    for _, group, name in sorted(claims, key=lambda claim: claim[0], reverse=True):
        if group not in found and name not in taken:
            found[group] = name
            taken.add(name)
    return found


def _never_on_a_roster(bots: Sequence[str], known: Known) -> list[str]:
    """The names by which an entrant may be found: those of the bots and, for a first roster, of earlier entrants."""
    on_a_roster = {name for name, entrant in known.entrants.items() if entrant.team is not None}
    earlier = [] if on_a_roster else [name for name, entrant in known.entrants.items() if not entrant.listed]
    return [name for name in dict.fromkeys([*bots, *earlier]) if name not in on_a_roster]


def _found_by_name(
    groups: Sequence[Group], entrants: Mapping[Group, str], names: Sequence[str], reserved: set[str]
) -> dict[Group, str]:
    """The entrant of each group that has none yet, if one of these names is a way to name that group."""
    usual_names = _new_names(groups, groups, set(reserved))
    by_usual_name = {name: group for group, name in usual_names.items()}
    roster = _roster([person for group in groups for person in group], usual_names)
    owned = set(entrants.values())
    found: dict[Group, str] = {}
    for name in names:
        meant = {by_usual_name[person.bot] for person in roster.people_named(student_in(name) or name)}
        if len(meant) == 1 and name not in owned and name.casefold() not in reserved and not meant & entrants.keys():
            found.setdefault(meant.pop(), name)
    return found


def _teams_named_without_signs(
    groups: Sequence[Group], entrants: Mapping[Group, str], known: Known
) -> dict[Group, str]:
    """Format 2 left `#` off the end of an entrant's name, so the team `C#` is stored as `C`."""
    free = {name for name, each in known.entrants.items() if each.listed is None and each.team is None}
    free -= set(entrants.values())
    by_name = {group[0].team.rstrip("# "): group for group in reversed(groups) if group not in entrants}
    return {group: name for name, group in by_name.items() if name in free}


def _new_names(new: Sequence[Group], groups: Sequence[Group], taken: set[str]) -> dict[Group, str]:
    """An entrant is named after the team or the person. Namesakes are told apart by their ids, not by their order."""
    uses = Counter(letters(group[0].name) for group in groups if not group[0].team)
    names = {}
    for group in new:
        person = group[0]
        is_shared = uses[letters(person.name)] > 1 or person.name.casefold() in taken
        wanted = person.team or (with_id(person) if is_shared else person.name)
        names[group] = unused(clip(wanted.replace("/", "-").lstrip(".~# ").rstrip(".~ "), MAX_NAME) or "unnamed", taken)
        taken.add(names[group].casefold())
    return names
