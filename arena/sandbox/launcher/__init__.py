"""The code that runs between a worker and a bot. It may use only the standard library.

    worker ──socket──> launcher ──fork──> supervisor ──fork, confine, exec──> bot
       └───────────── control socket ─────────┘

The launcher is a fresh interpreter with an empty environment, so it never holds a seed or a card, and forking from
it is far quicker than starting another. For each bot the worker passes it four descriptors: the bot's three pipes
and a control socket. It acknowledges them, forks a supervisor, in new namespaces at the `full` level, and forgets it.

The supervisor reads a `LaunchRequest` from the control socket and answers in lines: `scratch PATH` and `user N` if it
has them, `pid N` or `error TEXT`, then `status N` when the bot has exited. It kills all that the bot started when the
bot exits or the socket closes, and then says `left N`, the number of processes that it killed, and `gone`. Only the
worker holds the other end, so however a worker dies, its bots die with it.
"""
