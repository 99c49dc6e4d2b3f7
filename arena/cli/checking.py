"""The commands that check a bot, and this machine: `check` and `doctor`."""

import typer

from arena.cli.options import Arguments, Bot, ContestFile, NoSandbox, OnlyTournament


def check(
    bot: Bot,
    arguments: Arguments = "",
    contest: ContestFile = None,
    tournament: OnlyTournament = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Build a bot, try it in every phase, and say what to fix."""
    from arena.cli.console import output
    from arena.practice.check import check as check_bot
    from arena.practice.setup import PracticeSetup
    from arena.render.check import full_report
    from arena.sandbox.probe import describe_level

    setup, console = PracticeSetup(contest, not no_sandbox, tournament), output()
    [found] = setup.bots([bot], [arguments])
    with setup.executor() as executor:
        console.print(describe_level(executor.sandbox.policy.level))
        result = check_bot(found, setup.tournaments, executor)
    for text in full_report(result):
        console.print(text, soft_wrap=True)
    raise typer.Exit(0 if result.passed else 1)


def doctor(contest: ContestFile = None, no_sandbox: NoSandbox = False) -> None:
    """Show what this machine can isolate, and which toolchains it has."""
    from arena.cli.console import output
    from arena.doctor.report import examine
    from arena.sandbox.policy import SandboxConfig
    from arena.tournament.file import load
    from arena.tournament.start import sandbox_config

    console = output()
    for line in examine(sandbox_config(load(contest, need_bots=False)) if contest else SandboxConfig(), not no_sandbox):
        console.print(line, soft_wrap=True)
