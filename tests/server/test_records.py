"""Who entered what on a server: names that stay their owners', edits that wait, and verdicts that are true."""

import csv
import io
import shutil

from arena import times
from tests.harness import example
from tests.server.application import Application
from tests.server.served import (
    BROKEN,
    EDIT_WAITS,
    LADDER,
    PASSWORD,
    RUNNER_IS_IDLE,
    RUNNER_WARNS,
    confirm_edit,
    organisers_page,
    paused,
    serving,
    text_of,
    version,
    write_contest,
)

CUP = {"name": "cup", "games": 2, "rules": {"rounds": 1}}


def test_a_name_that_any_bot_has_had_is_never_handed_to_someone_else(folder):
    folder.write("submissions/placed.py", version("placed"))
    folder.write("secret.py", version("secret"))
    write_contest(folder, bots={"secret": "secret.py"})
    folder.run()
    (folder / "submissions/placed.py").unlink()
    top = {"server": {"signup": "open"}}
    server = Application(folder.path, **top)
    boss = server.visitor().join(server.first_link, "boss")
    for name in ("placed", "SECRET"):
        fields = {"username": "eve", "password1": PASSWORD, "password2": PASSWORD, "bot": name}
        assert "is taken" in text_of(server.visitor().send_form("/account/sign-up", **fields))
        assert "has left the contest" in folder.arena("invite", name, status=2).stderr
    eve = server.visitor().join("/account/sign-up", "eve", bot="next")
    write_contest(folder, bots={"next": "secret.py"}, **top)
    server.read_edits()
    assert "'next' is an entrant's name" in text_of(boss.get("/organiser/"))
    assert eve.get(eve.home + "versions/1/source").status_code == 404


def test_the_organiser_is_told_what_an_edit_would_cost(folder):
    shutil.copytree(example("greedy"), folder / "tutor")
    top = {"bots": {"tutor": "tutor"}, "house": ["random", "tutor"]}
    server = Application(folder.path, [LADDER, CUP], **top)
    boss = server.visitor().join(server.first_link, "boss")
    server.hand_in(server.script("ada"), version(1))
    (folder / "empty").mkdir()
    for tournaments, edit, words in (
        ([LADDER, CUP], {"submissions": "submisions"}, "Did you mean 'submissions'?"),
        ([LADDER, CUP], {"submissions": "empty"}, "It takes ada out of the contest."),
        ([LADDER], {}, "It takes cup and its results off the site."),
        ([LADDER, CUP | {"bots": ["random", "tutor"]}], {}, "It takes ada out of cup."),
        ([LADDER, CUP | {"deadline": "2020-01-01 00:00"}], {}, "It makes what ada handed in late for cup."),
        ([LADDER, CUP], {"limits": {"move_ms": 20}}, "It starts ladder again, with no ratings"),
    ):
        write_contest(folder, *tournaments, **top | edit)
        server.read_edits()
        assert words in text_of(boss.get("/organiser/"))


def test_an_edit_that_costs_something_waits_and_the_file_in_force_outlasts_a_restart(folder):
    shutil.copytree(example("greedy"), folder / "tutor")
    top = {"bots": {"tutor": "tutor"}, "house": ["random", "tutor"]}
    with serving(folder.path, tournaments=[LADDER, CUP], **top) as server:
        boss, ada = server.visitor().join(server.first_link(), "boss"), server.script("ada")
        ada.hand_in(version(1))
        server.rated("ada", tournament="cup")
        before = server.rated("ada")
        write_contest(folder, LADDER, CUP, **top, limits={"move_ms": 20})
        organisers_page(boss, EDIT_WAITS)
        assert boss.send_form("/organiser/confirm", digest="of an earlier edit").status_code == 409
        assert "is not in force" in folder.run().stderr

        edited = (folder / "tournaments.yaml").read_text()
        folder.write("tournaments.yaml", "tournaments: [")
        (folder / "tutor").rename(folder / "moved")
        server.stop()
        assert "The last good tournaments.yaml is used" in folder.arena("invite", "bob").stderr
        server.start()
        assert server.standings() | {"standings": 0} == before | {"standings": 0}
        assert boss.send_form("/organiser/grades", tournament="cup", anyway="1").text.startswith("id,name")
        assert ada.hand_in(version(2))["status"] == "accepted"
        server.rated("ada", 2)

        (folder / "moved").rename(folder / "tutor")
        folder.write("tournaments.yaml", edited)
        assert "It alters the results of cup, by the change to limits." in confirm_edit(boss)
        server.wait_for(lambda found: found["limits"]["move_ms"] == 20)


def test_accounts_follow_the_roster_and_lose_the_team_that_they_leave(folder):
    roster = "name,id,team\nAda L,1,Owls\nBo M,2,Owls\nCy N,3,Foxes\n"
    folder.write("class.csv", roster)
    server = Application(folder.path, roster="class.csv")
    boss = server.visitor().join(server.first_link, "boss")
    links = [row["link"] for row in csv.DictReader(io.StringIO(boss.send_form("/organiser/people/roster").text))]
    ada, bo, cy = (server.visitor().join(link, name) for link, name in zip(links, ("ada", "bo", "cy"), strict=True))
    folder.write("class.csv", roster.replace("Owls", "Hawks").replace("Ada L", "Ada K"))
    server.read_edits()
    assert "Hawks" in text_of(ada.get(ada.home))
    assert server.hand_in(server.script("Hawks"), version(1))["bot"] == "Owls"

    folder.write("class.csv", roster.replace("2,Owls", "2,Foxes"))
    server.read_edits()
    assert bo.get("/me").url.endswith(cy.home)
    source = ada.home + "versions/1/source"
    assert (ada.get(source).status_code, bo.get(source).status_code) == (200, 404)

    folder.write("class.csv", "name,id,team\nBo M,2,Foxes\n")
    server.read_edits()
    cost, _, advice = confirm_edit(boss).partition(".")
    assert cost == "It takes Owls out of the contest" and advice.startswith("To keep a bot")
    assert ada.send_form(ada.home + "upload", files={"file": ("bot.py", version(2))}).status_code == 403
    assert "no longer in the contest" in text_of(ada.get(ada.home))


def test_verdicts_say_what_is_so_and_only_a_check_uses_quota(folder):
    top = {"server": {"submissions_per_day": 3}}
    with serving(folder.path, tournaments=[CUP], **top) as server:
        boss = server.visitor().join(server.first_link(), "boss")
        server.wait_for(lambda found: found["complete"], "cup")
        page, ada = server.visitor().join(folder.arena("invite", "ada").stdout.strip(), "ada"), server.script("ada")
        with paused(server, "checker"):
            withdrawn = ada.upload(version("wrong")).json()["id"]
            page.send_form(f"{page.home}submissions/{withdrawn}/withdraw")
            first = ada.upload(version(1)).json()["id"]
            assert "no verdict yet" in text_of(boss.send_form("/organiser/jury", action="reveal", tournament="cup"))
            write_contest(folder, CUP | {"deadline": times.now().isoformat()}, **top)
            warned = text_of(organisers_page(boss, RUNNER_WARNS))
            assert "cup cannot be frozen yet. What ada handed in on time has no verdict yet." in warned
        assert ada.verdict(withdrawn)["status"] == "withdrawn"
        assert ada.verdict(first)["detail"] == "It passed. Version 1 plays in cup."
        again = ada.hand_in(version(1))
        assert again["detail"] == "These are the files of version 1, so nothing changes. Version 1 plays in cup."
        assert ada.get(f"/api/v1/submissions/{again['id']}/source").text == version(1)
        assert "You have 2 of 3 uploads left" in text_of(page.get(page.home))
        assert len(list(folder.path.glob("results/uploads/*"))) == 1

        server.wait_for(lambda found: found.get("status") == "final", "cup")
        write_contest(folder, CUP | {"deadline": "2200-01-01 00:00"}, **top)
        folder.run()  # which waits until the server has planned with the edit
        assert "ignores the change to deadline" in text_of(organisers_page(boss, RUNNER_IS_IDLE))
        assert (
            ada.hand_in(version(2))["plays"] == "Version 2 plays in no tournament. It came after the deadline of cup."
        )
        assert ada.hand_in(BROKEN)["plays"] == "Version 1 plays on in cup."
        shown = text_of(page.get(page.home))
        assert ("New uploads are too late for cup." in shown, "2200" in shown) == (True, False)


def test_every_command_works_beside_a_server_that_is_playing(folder):
    with serving(folder.path, "--workers", 1, tournaments=[CUP]) as server:
        server.wait_for(lambda found: found["complete"], "cup")
        folder.write("ada.py", version(1))
        assert "Version 1 plays in cup." in folder.arena("submit", "ada.py").stdout
        assert "ada" in folder.run().stdout
        write_contest(folder, CUP, LADDER | {"games_per_bot": 1_000_000})
        server.wait_for(lambda found: found["standings"] and found["games"])
        folder.sql("UPDATE games SET moves = x'00' WHERE rowid = 1")
        assert "played 1 game again" in folder.arena("rejudge", "--damaged").stdout
        folder.arena("prune")
        assert "cup is frozen, with 3 bots" in folder.arena("freeze", "--tournament", "cup").stdout
        folder.arena("reveal", "--tournament", "cup")
        folder.arena("verify", "--tournament", "cup")
        played = server.standings()["games"]
        server.wait_for(lambda found: found["games"] > played)
