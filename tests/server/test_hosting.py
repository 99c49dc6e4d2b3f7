"""What docs/hosting.md describes: a proxy with TLS, backups, a cluster and providers of sign-in."""

import base64
import json
import os
import re
import socket
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing, contextmanager, suppress

import requests

from arena.tournament.backup import dated_folder
from tests.dask_cluster import Cluster
from tests.harness import ROOT, Folder, need, wait_until
from tests.server import provider
from tests.server.served import secret_on, serving, text_of, version


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


@contextmanager
def caddy(folder, url, port):
    """Caddy with the documented file, on loopback and with a certificate authority of its own, which it yields."""
    need("caddy")
    documented = re.search("```caddyfile\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S)[1]
    site = documented.replace("uno.example.org {", f"{url} {{\nbind 127.0.0.1\ntls internal").replace("8000", port)
    folder.mkdir()
    (folder / "Caddyfile").write_text("{\nadmin off\nskip_install_trust\nauto_https disable_redirects\n}\n" + site)
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    with subprocess.Popen(["caddy", "run"], cwd=folder, env=os.environ | homes, stderr=subprocess.DEVNULL) as proxy:
        try:
            yield str(wait_until(lambda: next(folder.glob("caddy/pki/**/root.crt"), None)))
        finally:
            proxy.kill()


def answers(server):
    with suppress(requests.ConnectionError):
        return server.healthy()


def test_behind_a_proxy_with_tls_and_then_restored_from_a_backup(tmp_path):
    port, url = str(unused_port()), f"https://localhost:{unused_port()}"
    flags = "--url", url, "--port", port
    with caddy(tmp_path / "caddy", url, port) as authority:
        with serving(tmp_path / "contest", *flags) as server:
            server.authority = authority
            wait_until(lambda: answers(server), pause=0.1)
            boss = server.visitor().join(server.first_link(), "boss")
            link = secret_on(boss.send_form("/organiser/people", name="ada"))
            assert link.startswith(url)
            assert server.folder.arena("invite", "bob").stdout.startswith(url)
            ada = server.visitor().join(link, "ada")
            assert {cookie.name for cookie in ada.cookies if cookie.secure} >= {"sessionid", "csrftoken"}
            assert "max-age" in ada.get("/").headers["Strict-Transport-Security"]
            script = server.visitor(secret_on(ada.send_form(ada.home + "team", label="laptop")))
            upload, standings = script.hand_in(version(1)), server.rated("ada")["standings"]
            server.folder.arena("backup", tmp_path / "backup")
        assert not list(tmp_path.glob("backup/results/*.lock"))

        with serving(tmp_path / "backup", *flags, tournaments=None) as server:
            server.authority = authority
            wait_until(lambda: answers(server), pause=0.1)
            assert [row["mu"] for row in server.standings()["standings"]] == [row["mu"] for row in standings]
            assert ada.is_signed_in
            assert script.get(f"/api/v1/submissions/{upload['id']}/source").text == version(1)
            script.hand_in(version(2))
            server.rated("ada", 2)


def documented(language, place, path):
    """A block of docs/hosting.md, for a machine whose /srv/uno is at a path and whose user is this one."""
    text = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S)[place]
    text = text.replace("/srv/uno", str(path)).replace("/opt/arena/bin", os.path.dirname(sys.executable))
    return text.replace("-R uno:", f"-R {os.getuid()}")


def test_the_documented_units_make_backups_and_the_documented_steps_restore_one(tmp_path):
    need("systemd-analyze")
    units = [tmp_path / name for name in ("uno.service", "uno-backup.service", "uno-backup.timer")]
    for place, unit in enumerate(units):
        unit.write_text(documented("ini", place, tmp_path))
    verified = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert verified.returncode == 0 and str(tmp_path) not in verified.stderr, verified.stderr
    service = dict(re.findall("^(\\w+)=(.*)", units[1].read_text(), re.M))

    def back_up():
        return subprocess.run(service["ExecStart"].split(), cwd=service["WorkingDirectory"], env={}).returncode

    old = [tmp_path / f"backups/2020-01-{day:02}T000000Z" for day in range(1, 15)]
    for folder in old:
        folder.mkdir(parents=True)
    with serving(tmp_path / "contest") as server:
        ada = server.script("ada")
        ada.hand_in(version(1))
        server.rated("ada")
        assert back_up() == 0
    kept = sorted((tmp_path / "backups").iterdir())
    assert kept[:-1] == old[1:]

    server.folder.sql("UPDATE games SET moves = x'00' WHERE rowid = 1")
    wait_until(lambda: dated_folder(tmp_path / "backups") not in kept)  # a backup is named after its second
    assert back_up() == 1 and sorted((tmp_path / "backups").iterdir()) == kept
    subprocess.run(["sh", "-ec", "systemctl() { :; }\n" + documented("sh", 0, tmp_path)], check=True)
    assert "all check out" in server.folder.arena("verify").stdout
    with serving(tmp_path / "contest", tournaments=None) as server:
        ada.url = server.url
        ada.hand_in(version(2))
        server.rated("ada", 2)


def test_djangos_deployment_checks_pass_and_the_migrations_are_complete(tmp_path):
    program = """
import pathlib, sys
from django.core.management import call_command
from arena.server.options import ServerOptions
from arena.server.setup import migrate, set_up, web_settings
from arena.tournament.file.schema import ServerSection
folder = pathlib.Path(sys.argv[1])
set_up(folder, **web_settings(ServerOptions(folder, folder, url="https://uno.example.org"), ServerSection()))
migrate(folder)
call_command("check", deploy=True, fail_level="WARNING")
call_command("makemigrations", check=True, dry_run=True)
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr


def test_games_are_played_on_a_cluster(tmp_path):
    with Cluster(tmp_path / "cluster") as cluster:
        cluster.add_workers({})
        with serving(tmp_path / "contest", "--scheduler", cluster.address) as server:
            upload = server.script("ada").hand_in(version(1))
            server.rated("ada")
    assert any(upload["hash"] in str(path) for path in tmp_path.glob("cluster/machine 2/**/*"))


def through(visitor, name):
    """Press a provider's button, and follow the page that leads on to it."""
    return visitor.get(visitor.send_form(f"/account/{name}").headers["Refresh"].partition("url=")[2])


def test_signing_in_through_a_provider_still_needs_an_invitation(tmp_path):
    secrets = dict.fromkeys(("ARENA_GITHUB_SECRET", "ARENA_OPENID_SECRET"), provider.SECRET)
    with provider.providing() as mock:
        app = {"client_id": provider.CLIENT, "url": mock.url}
        openid = app | {"name": "Campus", "url": f"{mock.url}/"}
        with serving(tmp_path, env=secrets, server={"github": app, "openid": openid}) as server:
            assert "email" not in server.visitor().get(server.first_link()).text
            assert "Sign in with Campus" in text_of(server.visitor().get("/account/sign-in"))
            for name in ("github", "openid"):
                mock.user, visitor = 1, server.visitor()
                assert "by invitation" in text_of(through(visitor, name))
                link = server.folder.arena("invite", f"{name} fan").stdout.strip()
                visitor.get(link)
                assert f"{name} fan" in text_of(visitor.send_form(through(visitor, name).url, username=name))
                assert (visitor.is_signed_in, server.visitor().get(link).status_code) == (True, 410)

                assert f"{name} fan" in text_of(through(again := server.visitor(), name))
                assert again.is_signed_in
                mock.user, other = 2, server.visitor()
                through(other, name)
                other.get(f"/account/{name}/callback", params={"code": provider.CODE, "state": "forged"})
                assert not other.is_signed_in
    assert "set ARENA_GITHUB_SECRET" in " ".join(Folder(tmp_path).arena("serve", "--port", 0, status=2).stderr.split())


def stored_by(server):
    """Every byte of the accounts' files, and the sessions, which are compressed there."""
    results = server.folder / "results"
    with closing(sqlite3.connect(results / "server.db")) as database:
        sessions = [data for [data] in database.execute("SELECT session_data FROM django_session")]
    packed = [data.partition(":")[0] for data in sessions if data.startswith(".")]
    unpacked = [zlib.decompress(base64.urlsafe_b64decode(f"{data[1:]}==")) for data in packed]
    return b"".join([*unpacked, *(file.read_bytes() for file in results.glob("server.db*"))]).lower()


def test_a_providers_profile_is_not_stored_and_an_earlier_one_is_erased(tmp_path):
    secrets = dict.fromkeys(("ARENA_GITHUB_SECRET", "ARENA_OPENID_SECRET"), provider.SECRET)
    with provider.providing() as mock:
        app = {"client_id": provider.CLIENT, "url": mock.url}
        settings = {"signup": "open", "github": app, "openid": app | {"name": "Campus"}}
        with serving(tmp_path, env=secrets, server=settings) as server:
            for name in ("github", "openid"):
                form = through(visitor := server.visitor(), name)
                waiting = stored_by(server)
                assert b"user1" in waiting and b"augusta" not in waiting and provider.TOKEN.encode() not in waiting
                visitor.send_form(form.url, username=name, bot=name)
                through(again := server.visitor(), name)
                assert again.is_signed_in and b"augusta" not in stored_by(server)

            server.stop()
            with closing(sqlite3.connect(tmp_path / "results/server.db")) as database, database:
                database.execute("DELETE FROM django_migrations WHERE name = '0004_forget_profiles'")
                database.execute(
                    "UPDATE socialaccount_socialaccount SET extra_data = ?", [json.dumps(provider.PROFILE)]
                )
                database.execute(
                    'INSERT INTO account_emailaddress (email, verified, "primary", user_id) VALUES (?, 1, 1, 1)',
                    [provider.PROFILE["email"]],
                )
            assert b"augusta" in stored_by(server)
            server.start()
            through(again := server.visitor(), "openid")
            assert again.is_signed_in and b"augusta" not in stored_by(server)
