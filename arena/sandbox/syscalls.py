"""The system calls that a confined program may make. Every other call fails with ENOSYS, new ones included."""

import errno
import os
import signal
import socket
from typing import Any

from arena.errors import HostError
from arena.sandbox.launcher.requests import OWN_PID

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close dup dup2 dup3
    pipe pipe2 sendfile copy_file_range ftruncate fadvise64 creat umask getcwd chdir fchdir getdents getdents64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat mknod mknodat
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    eventfd eventfd2 timerfd_create timerfd_settime timerfd_gettime signalfd signalfd4
    sendto recvfrom recvmsg getsockname getpeername getsockopt shutdown
    brk munmap mremap mprotect madvise msync mincore membarrier pkey_alloc pkey_free pkey_mprotect get_mempolicy
    fork vfork execve execveat exit exit_group wait4 waitid
    futex futex_waitv set_robust_list set_tid_address rseq arch_prctl restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack pause
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times alarm getitimer setitimer
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups getresuid getresgid
    setuid setgid setreuid setregid setresuid setresgid capget
    sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min
    getpriority getcpu getrlimit setrlimit getrusage getrandom uname sysinfo
"""
# These report success and do nothing, so that programs which call them in passing still run. Done for real, they
# would let a program leave its process group, mark files that it cannot write, signal through a lock, or
# change its priority.
_IGNORED = """
    setsid setpgid flock fsync fdatasync chown fchown lchown fchownat utime utimes utimensat futimesat setsockopt
    sched_setscheduler
"""
_CHMOD = "chmod fchmod fchmodat"
_FCNTL_ALLOWED = (0, 1, 2, 3, 4, 5, 36, 1030, 1032)  # duplicate; get and set flags; ask about locks and pipe size
_FCNTL_LOCKS = (6, 7, 37, 38)
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # is it a terminal; bytes waiting; blocking; close on exec
_PRCTLS = (3, 15, 16, 21, 23, 39, 0x41555856, 0x53564D41)  # read its own state and auxv; name threads and mappings
_CLONE_FORBIDDEN = 0x7E020000 | 0x8000  # new namespaces; CLONE_PARENT
# A thread may not have descriptors of its own, which the measurements would not see.
_CLONE_THREAD = 0x10000
_CLONE_FILES = 0x400
_CLOSE_RANGE_UNSHARE = 0x2
_MAP_SHARED = 0x1
_MAP_ANONYMOUS = 0x20
_EVERY_BIT = 2**64 - 1
_SIGNAL_CALLS = (("kill", 1), ("tkill", 1), ("tgkill", 2))  # and which argument is the signal


def compile_filter(own_files_only: bool, own_processes_only: bool) -> bytes:
    """Return the seccomp filter as BPF code.

    `own_files_only`: other layers keep the program from changing the organiser's files, so it may use chmod.
    `own_processes_only`: other layers keep its signals inside, so it may send them to its children too.
    """
    seccomp = _libseccomp()
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    allow = seccomp.ALLOW
    ignore = seccomp.ERRNO(0)

    def rule(action: int, names: str, *tests: tuple[int, int, int]) -> None:
        """Each test is an argument's number, a mask, and the value that the masked argument must have."""
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                conditions = [seccomp.Arg(number, seccomp.MASKED_EQ, mask, value) for number, mask, value in tests]
                rules.add_rule(action, name, *conditions)

    rule(allow, _ALLOWED)
    rule(ignore, _IGNORED)
    rule(allow if own_files_only else ignore, _CHMOD)
    rule(seccomp.ERRNO(errno.EACCES), "socket")
    rule(seccomp.ERRNO(errno.EOPNOTSUPP), "fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr")
    rule(allow, "prlimit64", (0, _EVERY_BIT, 0))
    for action, name, number, values in (
        (allow, "fcntl", 1, _FCNTL_ALLOWED),
        (ignore, "fcntl", 1, _FCNTL_LOCKS),
        (allow, "ioctl", 1, _IOCTLS),
        (allow, "prctl", 0, _PRCTLS),
    ):
        for value in values:
            rule(action, name, (number, 0xFFFFFFFF, value))
    # Connected pairs only: a datagram pair could send to any socket on the host.
    for stream_or_seqpacket in (1, 5):
        rule(allow, "socketpair", (0, _EVERY_BIT, 1), (1, 0xF, stream_or_seqpacket))
    # Early versions of Landlock let a file be truncated by opening it for reading.
    for name, number in (("open", 1), ("openat", 2)):
        for mask, value in ((os.O_TRUNC, 0), (3, os.O_WRONLY), (3, os.O_RDWR)):
            rule(allow, name, (number, mask, value))
    # Shared anonymous memory can be held without being resident, where no measurement finds it.
    rule(allow, "mmap", (3, _MAP_SHARED, 0))
    rule(allow, "mmap", (3, _MAP_SHARED | _MAP_ANONYMOUS, _MAP_SHARED))
    rule(seccomp.ERRNO(errno.ENOMEM), "mmap", (3, _MAP_SHARED | _MAP_ANONYMOUS, _MAP_SHARED | _MAP_ANONYMOUS))
    # A paused program must stay paused: no SIGCONT (18), whether sent or raised by a child's exit.
    for exit_signal in (0, int(signal.SIGCHLD)):
        for mask, value in ((_CLONE_THREAD, 0), (_CLONE_FILES, _CLONE_FILES)):
            rule(allow, "clone", (0, _CLONE_FORBIDDEN | 0xFF | mask, exit_signal | value))
    rule(allow, "close_range", (2, _CLOSE_RANGE_UNSHARE, 0))
    target = [] if own_processes_only else [(0, 0xFFFFFFFF, OWN_PID)]
    for first, how_many in ((0, 16), (16, 2), (19, 1), (20, 4), (24, 8), (32, 32)):
        for name, number in _SIGNAL_CALLS:
            rule(allow, name, *target, (number, 0xFFFFFFFF & -how_many, first))
    return _export(rules)


def compile_signal_filter() -> tuple[bytes, int]:
    """Return the filter that holds a signal to another process for a `SignalRelay`, and the number of `kill`."""
    seccomp = _libseccomp()
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name, _ in _SIGNAL_CALLS:
        rules.add_rule(seccomp.NOTIFY, name, seccomp.Arg(0, seccomp.NE, OWN_PID))
    return _export(rules), seccomp.resolve_syscall(seccomp.Arch.NATIVE, "kill")


def _libseccomp() -> Any:
    try:
        import pyseccomp
    except (ImportError, RuntimeError, OSError) as error:
        raise HostError("libseccomp is missing: install the package libseccomp2 or libseccomp") from error
    return pyseccomp


def _export(rules: Any) -> bytes:
    ours, theirs = socket.socketpair()  # not a file, so that a full disk is no obstacle
    with ours, ours.makefile("rb") as received:
        with theirs:
            rules.export_bpf(theirs)
        return received.read()
