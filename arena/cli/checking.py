"""The commands that check a bot, and this machine: `check`, `doctor` and `trust`."""

from typing import Annotated

import typer

from arena.cli.options import Arguments, Bot, ContestFile, NoSandbox, OnlyTournament, OwnBotsNoSandbox
from arena.errors import UsageError
from arena.sandbox.trust import set_trusted
from arena.system import IS_LINUX


def check(
    bot: Bot,
    arguments: Arguments = "",
    contest: ContestFile = None,
    tournament: OnlyTournament = None,
    no_sandbox: OwnBotsNoSandbox = False,
) -> None:
    """Build a bot, try it in every phase, and say what to fix."""
    from arena.cli.console import output
    from arena.practice.check import check as check_bot
    from arena.practice.setup import PracticeSetup
    from arena.render.check import full_report
    from arena.sandbox.probe import describe_level

    setup = PracticeSetup(contest, not no_sandbox, tournament)
    console = output()
    [checked_bot] = setup.bots([bot], [arguments])
    with setup.executor() as executor:
        console.print(describe_level(executor.sandbox.policy.level))
        result = check_bot(checked_bot, setup.tournaments, executor)
    for text in full_report(result):
        console.print(text, soft_wrap=True)
    raise typer.Exit(0 if result.passed else 1)


def doctor(contest: ContestFile = None, no_sandbox: NoSandbox = False) -> None:
    """Show what this machine can isolate, and which toolchains it has."""
    from arena.cli.console import output
    from arena.doctor.report import examine
    from arena.sandbox.policy import SandboxConfig
    from arena.tournament.file import load
    from arena.tournament.run_setup import sandbox_config

    console = output()
    config = sandbox_config(load(contest, need_bots=False)) if contest else SandboxConfig()
    for line in examine(config, not no_sandbox):
        console.print(line, soft_wrap=True)


def trust(undo: Annotated[bool, typer.Option("--undo", help="Take the consent back.")] = False) -> None:
    """On Windows or macOS, which have no sandbox, let your own bots run with all your rights."""
    if IS_LINUX:
        raise UsageError("Linux has a sandbox, so this is not needed. If bots cannot run, `arena doctor` says why.")
    set_trusted(not undo)
    if undo:
        print("Bots now run only with --no-sandbox.")
    else:
        print("The bots that you name now run with all your rights. `arena trust --undo` takes that back.")
        print("Bots that were handed in to a contest still need --no-sandbox each time.")
