"""The system calls that a confined program may make. Every other call fails with ENOSYS, new ones included."""

import errno
import os
import signal
import socket
from typing import Any, NamedTuple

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
_LOW_32_BITS = 0xFFFFFFFF  # the kernel ignores the rest of an `int` argument
_CLONE_EXIT_SIGNAL = 0xFF  # the bits of `clone`'s flags that name the signal sent when the child exits
_ACCESS_MODE = 3  # the bits of `open`'s flags that choose reading, writing or both
_SOCKET_TYPE = 0xF  # the bits of a socket's type that are not flags
_AF_UNIX = 1
_SOCK_STREAM = 1
_SOCK_SEQPACKET = 5
_SIGNAL_CALLS = (("kill", 1), ("tkill", 1), ("tgkill", 2))  # each with the position of its signal argument
# Every signal below 64 but SIGCONT (18), as (first, how many). Each range is an aligned power of two, to fit one mask.
_SIGNAL_RANGES = ((0, 16), (16, 2), (19, 1), (20, 4), (24, 8), (32, 32))


class _Test(NamedTuple):
    """A condition on a system call: the argument at `position`, masked with `mask`, equals `value`."""

    position: int
    mask: int
    value: int


class _Filter:
    """A seccomp filter that is being built. A call that matches no rule fails with ENOSYS."""

    def __init__(self) -> None:
        self._seccomp = _libseccomp()
        self.rules = self._seccomp.SyscallFilter(self._seccomp.ERRNO(errno.ENOSYS))

    def allow(self, names: str, *tests: _Test) -> None:
        """Allow the calls in `names`, which white space separates, when they pass all the tests."""
        self._add(self._seccomp.ALLOW, names, tests)

    def ignore(self, names: str, *tests: _Test) -> None:
        """Make the calls report success and do nothing, when they pass all the tests."""
        self._add(self._seccomp.ERRNO(0), names, tests)

    def refuse(self, error_number: int, names: str, *tests: _Test) -> None:
        """Make the calls fail with an error, when they pass all the tests."""
        self._add(self._seccomp.ERRNO(error_number), names, tests)

    def _add(self, action: int, names: str, tests: tuple[_Test, ...]) -> None:
        seccomp = self._seccomp
        for name in names.split():
            exists_here = seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0
            if exists_here:
                conditions = [seccomp.Arg(test.position, seccomp.MASKED_EQ, test.mask, test.value) for test in tests]
                self.rules.add_rule(action, name, *conditions)


def compile_filter(own_files_only: bool, own_processes_only: bool) -> bytes:
    """Return the seccomp filter as BPF code.

    `own_files_only`: other layers keep the program from changing the organiser's files, so it may use chmod.
    `own_processes_only`: other layers keep its signals inside, so it may send them to its children too.
    """
    calls = _Filter()
    calls.allow(_ALLOWED)
    calls.ignore(_IGNORED)
    if own_files_only:
        calls.allow(_CHMOD)
    else:
        calls.ignore(_CHMOD)
    calls.refuse(errno.EACCES, "socket")
    calls.refuse(errno.EOPNOTSUPP, "fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr")
    calls.allow("prlimit64", _Test(0, _EVERY_BIT, 0))  # only for the caller's own limits
    _add_command_rules(calls)
    # Connected pairs only: a datagram pair could send to any socket on the host.
    for socket_type in (_SOCK_STREAM, _SOCK_SEQPACKET):
        calls.allow("socketpair", _Test(0, _EVERY_BIT, _AF_UNIX), _Test(1, _SOCKET_TYPE, socket_type))
    _add_open_rules(calls)
    _add_mmap_rules(calls)
    _add_clone_rules(calls)
    calls.allow("close_range", _Test(2, _CLOSE_RANGE_UNSHARE, 0))
    _add_signal_rules(calls, own_processes_only)
    return _export(calls.rules)


def _add_command_rules(calls: _Filter) -> None:
    """Allow only the harmless commands of `fcntl`, `ioctl` and `prctl`, and ignore the commands that take locks."""
    for command in _FCNTL_ALLOWED:
        calls.allow("fcntl", _Test(1, _LOW_32_BITS, command))
    for command in _FCNTL_LOCKS:
        calls.ignore("fcntl", _Test(1, _LOW_32_BITS, command))
    for command in _IOCTLS:
        calls.allow("ioctl", _Test(1, _LOW_32_BITS, command))
    for command in _PRCTLS:
        calls.allow("prctl", _Test(0, _LOW_32_BITS, command))


def _add_open_rules(calls: _Filter) -> None:
    """Allow a file to be opened, but truncated only if it is opened for writing.

    Early versions of Landlock let a file be truncated by opening it for reading.
    """
    for name, flags_position in (("open", 1), ("openat", 2)):
        calls.allow(name, _Test(flags_position, os.O_TRUNC, 0))
        calls.allow(name, _Test(flags_position, _ACCESS_MODE, os.O_WRONLY))
        calls.allow(name, _Test(flags_position, _ACCESS_MODE, os.O_RDWR))


def _add_mmap_rules(calls: _Filter) -> None:
    """Allow any mapping but shared anonymous memory, which can be held without being resident, and so unmeasured."""
    shared_anonymous = _MAP_SHARED | _MAP_ANONYMOUS
    calls.allow("mmap", _Test(3, _MAP_SHARED, 0))
    calls.allow("mmap", _Test(3, shared_anonymous, _MAP_SHARED))
    calls.refuse(errno.ENOMEM, "mmap", _Test(3, shared_anonymous, shared_anonymous))


def _add_clone_rules(calls: _Filter) -> None:
    """Allow new processes, and threads that share their process's descriptors.

    A child's exit may raise only SIGCHLD or nothing, since SIGCONT would wake a paused program.
    """
    always_tested = _CLONE_FORBIDDEN | _CLONE_EXIT_SIGNAL
    for exit_signal in (0, int(signal.SIGCHLD)):
        calls.allow("clone", _Test(0, always_tested | _CLONE_THREAD, exit_signal))  # it is not a thread
        calls.allow("clone", _Test(0, always_tested | _CLONE_FILES, exit_signal | _CLONE_FILES))


def _add_signal_rules(calls: _Filter, own_processes_only: bool) -> None:
    """Allow signals other than SIGCONT, which would wake a paused program.

    Unless other layers keep the program to its own processes, it may signal only its first process.
    """
    target_tests = [] if own_processes_only else [_Test(0, _LOW_32_BITS, OWN_PID)]
    for first, how_many in _SIGNAL_RANGES:
        range_mask = _LOW_32_BITS & ~(how_many - 1)
        for name, signal_position in _SIGNAL_CALLS:
            calls.allow(name, *target_tests, _Test(signal_position, range_mask, first))


def compile_signal_filter() -> tuple[bytes, int]:
    """Return the filter that a `SignalRelay` needs, as BPF code, and the number of the system call `kill`.

    The filter makes a signal wait for the relay's answer, unless its target is the program's first process.
    """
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
    """Return a libseccomp filter as BPF code."""
    ours, theirs = socket.socketpair()  # not a file, so that a full disk is no obstacle
    with ours, ours.makefile("rb") as received:
        with theirs:
            rules.export_bpf(theirs)
        return received.read()
