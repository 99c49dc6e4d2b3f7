"""Teams and accounts that are left, moved, relabelled, retired and deleted."""

import pytest

from tests.harness import wait_until
from tests.server.application import Application
from tests.server.served import paused, secret_on, serving, text_of, version


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("contest"), server={"signup": "open", "max_team_size": 2}) as server:
        server.boss = server.visitor().join(server.first_link(), "boss")
        yield server


def founder(server, username, bot):
    visitor = server.visitor().join("/account/sign-up", username, bot=bot)
    visitor.send_form(visitor.home + "upload", files={"file": ("bot.py", version(len(bot) * 1000 + ord(bot[0])))})
    server.rated(bot)
    return visitor


def invitation(member):
    return secret_on(member.send_form(member.home + "team/invite"))


def page_of(server, username):
    """The organiser's page about an account."""
    people = server.boss.get("/organiser/people").text
    return people.partition(f'">Move or delete<span class="unseen"> {username}<')[0].rpartition('href="')[2]


def rows(found):
    return {row["bot"]: row for row in found["standings"]}


def test_a_team_is_capped_and_whoever_leaves_or_is_moved_loses_its_files(server):
    ada = founder(server, "ada", "owl")
    spare = invitation(ada)
    bob = server.visitor().join(invitation(ada), "bob")
    assert "owl is full" in text_of(server.visitor().get(spare))
    script = server.visitor(secret_on(bob.send_form(bob.home + "team", label="laptop")))

    assert "You are in no team" in text_of(bob.send_form("/account/leave"))
    assert (bob.get(ada.home + "versions/1/source").status_code, script.get("/api/v1/matches").status_code) == (
        404,
        401,
    )
    assert "owl' is taken" in text_of(bob.send_form("/account/", bot="owl"))
    own = bob.send_form("/account/", bot="wren").url
    assert bob.send_form(spare).url == server.url + ada.home
    assert bob.get(own).status_code == 404

    assert "bob is now in wren" in text_of(server.boss.send_form(page_of(server, "bob"), entrant="wren"))
    assert (bob.get(own).status_code, bob.get(ada.home).status_code) == (200, 404)
    server.visitor().join(invitation(ada), "cy")
    assert "owl is full" in text_of(server.boss.send_form(page_of(server, "bob"), entrant="owl"))


def test_a_new_label_and_a_retirement_lose_no_game(server):
    dee = founder(server, "dee", "heron")
    games = rows(server.standings())["heron"]["games"]
    assert dee.send_form(dee.home + "label", name="GREEDY").status_code == 409
    dee.send_form(dee.home + "label", name="Grey  heron")
    server.wait_for(lambda found: rows(found)["heron"]["label"] == "Grey heron")

    assert "This bot is retired" in text_of(dee.send_form(dee.home + "retire"))
    server.wait_for(lambda found: "heron" not in rows(found))
    server.boss.send_form(dee.home + "bring-back")
    back = rows(server.wait_for(lambda found: "heron" in rows(found)))["heron"]
    assert (back["label"], back["version"]) == ("Grey heron", 1) and back["games"] >= games


def test_deleting_an_account_removes_the_person_and_changes_no_result(server):
    zed = founder(server, "zedekiah", "zedekiahs-bot")
    zed.send_form(zed.home + "editor", text="# written by zedekiah")
    script = server.visitor(secret_on(zed.send_form(zed.home + "team", label="zedekiah's laptop")))
    figures = sorted((row["mu"], row["games"]) for row in server.standings()["standings"])
    stored = server.folder.stored()

    assert "Type zedekiah" in text_of(zed.send_form("/account/delete", username="zed"))
    assert "The account is deleted" in text_of(zed.send_form("/account/delete", username="Zedekiah"))
    assert (zed.is_signed_in, script.get("/api/v1/matches").status_code) == (False, 401)
    after = server.wait_for(lambda found: found["complete"] and "zedekiah" not in str(found))
    assert sorted((row["mu"], row["games"]) for row in after["standings"]) == figures
    assert server.folder.stored() == stored
    wait_until(lambda: "zedekiah" not in server.visitor().get("/").text + server.visitor().get("/play/").text)
    assert b"zedekiah" not in b"".join(file.read_bytes() for file in (server.folder / "results").glob("server.db*"))


def test_the_only_organiser_stays_and_their_invitations_outlive_a_new_password(server):
    boss = server.boss
    assert "only organiser's account" in text_of(boss.send_form("/account/delete", username="boss"))
    deputy = server.visitor().join(server.folder.arena("invite", "--organiser").stdout.strip(), "deputy")
    link = secret_on(deputy.send_form("/organiser/people", name="finch"))
    reset = secret_on(boss.send_form(page_of(server, "deputy") + "/reset"))
    server.visitor().send_form(reset, new_password1="another long phrase", new_password2="another long phrase")
    assert server.visitor().get(link).status_code == 200


def test_an_entrant_cannot_change_what_the_file_means_or_leave_a_frozen_field(folder):
    folder.write("class.csv", "name,id,team\nKim Lee,1,Owls\nBob Stone,2,Foxes\n")
    for team in ("Owls", "Foxes"):
        folder.write(f"submissions/{team}/bot.py", version(team))
    cup = {"name": "cup", "games": 2, "rules": {"rounds": 1}, "deadline": "2999-01-01 12:00 +00:00"}
    cup["extensions"] = {"Kim Lee": "2999-01-02 12:00 +00:00"}
    server = Application(folder.path, [cup], roster="class.csv")
    kim, bob = (server.visitor().join(folder.arena("invite", number).stdout.strip(), f"s{number}") for number in "12")
    server.reader = kim
    assert bob.send_form(bob.home + "label", name="kim lee").status_code == 409
    server.catch_up()
    folder.arena("freeze", "--tournament", "cup")
    kim.send_form(kim.home + "retire")
    kim.send_form(kim.home + "label", name="Night owls")
    server.catch_up()
    after = server.standings("cup")
    assert "Night owls" in str(after) and after["complete"]
    assert (after["excluded"], list(after["extensions"])) == ([], ["Owls"])
    assert "plays in cup" in text_of(kim.get(kim.home))


def test_each_member_has_their_own_tries_and_may_try_again_while_the_server_is_busy(server):
    eve = server.visitor().join("/account/sign-up", "eve", bot="swift")
    fay = server.visitor().join(invitation(eve), "fay")
    with paused(server, "runner"):
        for number in range(5):
            assert eve.send_form(eve.home + "editor", action="try", text=version(number), rival="random").ok
        assert ["Your last try" in each.get(eve.home + "editor").text for each in (eve, fay)] == [True, False]
