import pytest

from arena.bots import build
from arena.bots.build import Builder
from arena.errors import BotError
from arena.model.bot import Bot
from arena.referee.executor import BotExecutor
from arena.sandbox.policy import Quota
from arena.sandbox.sandbox import Sandbox
from tests.harness import need, policy


@pytest.fixture(scope="module", params=["full", "confined"])
def sandbox(request):
    with Sandbox(policy(request.param)) as sandbox:
        yield sandbox


@pytest.fixture
def built(sandbox, folder):
    def built(files, script=None, run=("./bot",)):
        for name, text in files.items():
            folder.write(f"bot/{name}", text)
        builder = Builder(folder.path)
        commands = (run, ("sh", "-c", script)) if script else ()
        bot = Bot("bot", builder.snapshots.add(folder / "bot"), *commands)
        return BotExecutor(sandbox, builder).program(bot).folder

    return built


def test_a_build_is_kept_until_its_files_or_its_command_change(built):
    script = "head -c 16 /dev/urandom > bot"
    first = (built({"source": "1"}, script) / "bot").read_bytes()
    assert (built({"__pycache__/junk": ""}, script) / "bot").read_bytes() == first
    assert (built({}, script + ";") / "bot").read_bytes() != first
    assert (built({"source": "2"}, script) / "bot").read_bytes() != first


def test_a_failure_shows_the_compilers_words_and_keeps_nothing(built, folder):
    need("cc")
    with pytest.raises(BotError, match=r"(?s)exited with status 1.*main\.c:1.*undeclared"):
        built({"main.c": "int main(void) { return missing; }"})
    assert not list((folder / "builds").iterdir())


def test_a_build_that_installs_packages_is_told_how_to_bring_them(built):
    with pytest.raises(BotError, match=r"it has no network.*pip install --target"):
        built({"source": ""}, "python3 -S -m pip install --no-index owlnet")


def test_a_missing_toolchain_is_named(built):
    with pytest.raises(BotError, match="It needs `no-such-language`, which is not installed"):
        built({"source": ""}, "true", run=("no-such-language",))


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("sleep 10", "took more than 1 s"),
        ("for n in 1 2 3; do head -c 1000000 /dev/zero > $n; done", "wrote more than"),
        ("python3 -c 'import time; held = b\"x\" * 90_000_000; time.sleep(0.5)'", "more than its 64 MB of memory"),
        ("for n in $(seq 12); do sleep 0.5 & done; wait", "more than its 8 processes"),
    ],
)
@pytest.mark.slow
def test_a_build_has_its_own_limits(built, monkeypatch, script, reason):
    monkeypatch.setattr(build, "BUILD_QUOTA", Quota(memory_mb=64, processes=8, disk_mb=2))
    monkeypatch.setattr(build, "BUILD_SECONDS", 1 if "took" in reason else 60)
    with pytest.raises(BotError, match=reason):
        built({"source": ""}, script)
