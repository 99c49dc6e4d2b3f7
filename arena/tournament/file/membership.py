"""Deciding which entrant each person on the roster belongs to.

People are recognised by who they are, never by what they or their team are called. A person alone keeps one entrant
permanently. A team is the stored team with which it shares members. An entrant is found by its name only if it has
never been on a roster.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.bots.names import MAX_NAME, student_in, unused
from arena.model.entrant import Membership
from arena.text import clip, join_words, suggestion
from arena.tournament.file.known import Known
from arena.tournament.file.roster import Person, Roster, folded, letters, name_with_id

Group = tuple[Person, ...]
"""The people who share one entrant: a team, or one person."""


class _Claim(NamedTuple):
    """A reason to think that a group is a stored entrant."""

    group: Group
    entrant: str
    strength: int  # 0, 1 or 2
    shared_members: int  # the entrant's present memberships that the group holds; it decides between equal strengths


def roster_of(
    people: Sequence[Person], known: Known, bots: Sequence[str], house: Iterable[str], mistake: Callable[[str], object]
) -> Roster:
    """Return the roster, with each person's entrant. `bots` are the names of the contest's bots, other than `house`."""
    groups = _groups(people)
    house_names = {name.casefold() for name in house}

    # Each step finds entrants for some of the groups that the steps before it have left.
    entrants = _chosen_by_organiser(groups, known, mistake)
    remaining = [group for group in groups if group not in entrants]
    entrants |= _found_by_members(remaining, known, set(entrants.values()))
    entrants |= _found_by_name(groups, entrants, _never_on_a_roster(bots, known), house_names)
    entrants |= _found_without_hash_sign(groups, entrants, known)

    remaining = [group for group in groups if group not in entrants]
    taken = {*house_names, *known.by_folded_name}
    taken.update(name.casefold() for name in (*bots, *entrants.values()))
    entrants |= _new_names(remaining, groups, taken)
    return _roster_with_entrants(people, entrants)


def _groups(people: Sequence[Person]) -> list[Group]:
    """Gather the members of each team. A person with no team is a group alone."""
    groups: defaultdict[str | Person, list[Person]] = defaultdict(list)
    for person in people:
        key = folded(person.team) or person
        groups[key].append(person)
    return [tuple(group) for group in groups.values()]


def _people_in(groups: Sequence[Group]) -> list[Person]:
    return [person for group in groups for person in group]


def _roster_with_entrants(people: Iterable[Person], entrants: Mapping[Group, str]) -> Roster:
    entrant_of = {}
    for group, entrant in entrants.items():
        for person in group:
            entrant_of[person] = entrant
    return Roster([replace(person, bot=entrant_of[person]) for person in people])


def _chosen_by_organiser(groups: Sequence[Group], known: Known, mistake: Callable[[str], object]) -> dict[Group, str]:
    """Return the entrants that the roster's column `entrant` names."""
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


def _found_by_members(groups: Sequence[Group], known: Known, taken: set[str]) -> dict[Group, str]:
    """Return the stored entrant of each group that has one, and add it to `taken`. The strongest claims come first."""
    claims = _claims(groups, known)
    claims.sort(key=lambda claim: (claim.strength, claim.shared_members), reverse=True)
    entrants: dict[Group, str] = {}
    for claim in claims:
        if claim.group not in entrants and claim.entrant not in taken:
            entrants[claim.group] = claim.entrant
            taken.add(claim.entrant)
    return entrants


def _claims(groups: Sequence[Group], known: Known) -> list[_Claim]:
    """Return the claims of each group to the stored entrants that its people belong to, or once did."""
    memberships_of = _memberships_by_person(_people_in(groups), known)
    stored_keys = {membership.key for membership in known.memberships}
    entrant_sizes = Counter[str]()  # each entrant's present members among all these groups
    for person in _people_in(groups):
        entrant_sizes.update(membership.entrant for membership in memberships_of[person] if membership.is_present)

    claims = []
    for group in groups:
        first = group[0]
        memberships = [membership for person in group for membership in memberships_of[person]]
        shared = Counter(membership.entrant for membership in memberships if membership.is_present)
        for name in sorted({membership.entrant for membership in memberships}):
            stored_team = known.entrants[name].team  # "" for one person, None if it was never on a roster
            if not first.team and not stored_team:
                is_known_by_best_key = first.keys[0] in stored_keys
                strength = 1 if is_known_by_best_key else 0
                claims.append(_Claim(group, name, strength, shared[name]))
            elif first.team and stored_team != "":
                has_same_name = folded(first.team) in (folded(name), folded(stored_team or name))
                has_most_members = 2 * shared[name] > entrant_sizes[name]
                if has_same_name or has_most_members:
                    strength = 2 if has_same_name else 1
                    claims.append(_Claim(group, name, strength, shared[name]))
    return claims


def _memberships_by_person(people: Sequence[Person], known: Known) -> dict[Person, list[Membership]]:
    """Return each person's stored memberships: those under the first of the person's keys that has any."""
    by_key: defaultdict[str, list[Membership]] = defaultdict(list)
    for membership in known.memberships:
        by_key[membership.key].append(membership)
    name_uses = Counter(folded(person.name) for person in people)
    by_person: dict[Person, list[Membership]] = {}
    for person in people:
        has_namesake = name_uses[folded(person.name)] > 1
        keys = person.keys if has_namesake else person.all_keys
        stored_keys = [key for key in keys if key in by_key]
        by_person[person] = by_key[stored_keys[0]] if stored_keys else []
    return by_person


def _never_on_a_roster(bots: Sequence[str], known: Known) -> list[str]:
    """Return the names by which an entrant may be found: the bots' and, for a first roster, the earlier entrants'."""
    on_a_roster = {name for name, entrant in known.entrants.items() if entrant.team is not None}
    names = list(bots)
    is_first_roster = not on_a_roster
    if is_first_roster:
        names += [name for name, entrant in known.entrants.items() if not entrant.listed]
    return [name for name in dict.fromkeys(names) if name not in on_a_roster]


def _found_by_name(
    groups: Sequence[Group], entrants: Mapping[Group, str], names: Sequence[str], house_names: set[str]
) -> dict[Group, str]:
    """Give each group that has no entrant yet the first free one of `names` that names it and no other group."""
    # A roster can look names up only once everyone has an entrant, so each group gets the name that it would if new.
    trial_names = _new_names(groups, groups, set(house_names))
    trial_roster = _roster_with_entrants(_people_in(groups), trial_names)
    by_trial_name = {name: group for group, name in trial_names.items()}
    taken = set(entrants.values())
    new_entrants: dict[Group, str] = {}
    for name in names:
        if name in taken or name.casefold() in house_names:
            continue
        people = trial_roster.people_named(student_in(name) or name)
        named_groups = {by_trial_name[person.bot] for person in people}
        if len(named_groups) != 1:
            continue
        [group] = named_groups
        if group not in entrants:
            new_entrants.setdefault(group, name)
    return new_entrants


def _found_without_hash_sign(groups: Sequence[Group], entrants: Mapping[Group, str], known: Known) -> dict[Group, str]:
    """Return the entrants of teams such as `C#`. Format 2 left `#` off the end of a name, and so stored that as `C`."""
    free = {name for name, entrant in known.entrants.items() if entrant.listed is None and entrant.team is None}
    free -= set(entrants.values())
    # In reverse, so that the first group wins where two would have one name.
    by_name = {group[0].team.rstrip("# "): group for group in reversed(groups) if group not in entrants}
    return {group: name for name, group in by_name.items() if name in free}


def _new_names(new_groups: Sequence[Group], all_groups: Sequence[Group], taken: set[str]) -> dict[Group, str]:
    """Name each new group's entrant after its team or its person, and add the case-folded names to `taken`.

    Namesakes are told apart by their ids, not by their order.
    """
    name_uses = Counter(letters(group[0].name) for group in all_groups if not group[0].team)
    names = {}
    for group in new_groups:
        person = group[0]
        if person.team:
            wanted = person.team
        elif name_uses[letters(person.name)] > 1 or person.name.casefold() in taken:
            wanted = name_with_id(person)
        else:
            wanted = person.name
        names[group] = unused(_as_folder_name(wanted), taken)
        taken.add(names[group].casefold())
    return names


def _as_folder_name(text: str) -> str:
    """Return a name that a bot can have in the submissions folder."""
    name = text.replace("/", "-").lstrip(".~# ").rstrip(".~ ")
    return clip(name, MAX_NAME) or "unnamed"
