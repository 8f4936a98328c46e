"""Stands in for Landlock: a read-only root that holds the listed paths, and no other file.

The fork parent builds it in a mount namespace of its own, so nothing is left on the machine.
"""

import contextlib
import ctypes
import os
from collections.abc import Iterable

from .landlock import READ_FILE, checked

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
MS_RDONLY, MS_REMOUNT, MS_BIND, MS_REC, MS_PRIVATE = 1, 32, 0x1000, 0x4000, 0x40000
# A remount must repeat these, and `statvfs` gives them with the same bits.
LOCKED_FLAGS = os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC
# Every machine has this folder, and no worker reads anything in it.
MOUNT_POINT = "/sys"
PASS_ONLY, LISTABLE = 0o111, 0o555
MAX_LINKS = 40

libc = ctypes.CDLL(None, use_errno=True)
libc.mount.argtypes = (*[ctypes.c_char_p] * 3, ctypes.c_ulong, ctypes.c_char_p)


def own_mounts() -> bool:
    """Moves the process, which must have one thread, to a mount namespace. False if it may not."""
    if libc.unshare(CLONE_NEWNS) == 0:
        return True
    # A kernel may grant the namespace and then refuse its use, and there is no way back out of one.
    pid = os.fork()
    if pid == 0:
        try:
            enter_user_namespace()
            mount("tmpfs", MOUNT_POINT, 0, "tmpfs")
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(pid, 0)[1] != 0:
        return False
    enter_user_namespace()
    return True


def enter_user_namespace() -> None:
    uid, gid = os.geteuid(), os.getegid()
    checked(libc.unshare(CLONE_NEWUSER | CLONE_NEWNS))
    # gVisor has no such file, and asks for none.
    with contextlib.suppress(FileNotFoundError):
        describe_self("setgroups", "deny")
    describe_self("uid_map", f"{uid} {uid} 1")
    describe_self("gid_map", f"{gid} {gid} 1")


def describe_self(name: str, text: str) -> None:
    with open(f"/proc/self/{name}", "r+b", buffering=0) as file:
        file.write(text.encode())


def mount(source: str, target: str, flags: int, kind: str = "") -> None:
    checked(libc.mount(os.fsencode(source), os.fsencode(target), kind.encode(), flags, None))


def make_room() -> None:
    mount("none", "/", MS_REC | MS_PRIVATE)
    mount("tmpfs", MOUNT_POINT, 0, "tmpfs")


class View:
    def __init__(self, name: str, rules: Iterable[tuple[str, int]], program: str) -> None:
        """Takes the rules of a Landlock rule set, and the executable that will run inside."""
        self.root = f"{MOUNT_POINT}/{name}"
        self.folders: dict[str, int] = {}
        self.add_folder("/")
        targets = {self.follow(path): rights for path, rights in rules if os.path.exists(path)}
        # A folder comes before what it holds, which then needs no mount.
        for path, rights in sorted(targets.items()):
            if rights & READ_FILE:
                self.bind(path)
            else:
                self.add_folder(path)
                self.folders[path] = LISTABLE
        # The loader reads this link to find libraries that lie beside the executable.
        self.add_link("/proc/self/exe", os.path.realpath(program))
        for path, mode in self.folders.items():
            with contextlib.suppress(OSError):
                self.finish_folder(path, mode)

    def enter(self) -> None:
        os.chroot(self.root)
        os.chdir("/")

    def add_folder(self, path: str) -> None:
        if not os.path.lexists(self.root + path):
            if path != "/":
                self.add_folder(os.path.dirname(path))
            os.mkdir(self.root + path)
            self.folders[path] = PASS_ONLY

    def finish_folder(self, path: str, mode: int) -> None:
        """With the same time of change, `import` keeps the list of files that the fork parent has."""
        os.chmod(self.root + path, mode)
        real = os.stat(path)
        os.utime(self.root + path, ns=(real.st_atime_ns, real.st_mtime_ns))

    def add_link(self, path: str, target: str) -> None:
        if not os.path.lexists(self.root + path):
            self.add_folder(os.path.dirname(path))
            os.symlink(target, self.root + path)

    def follow(self, path: str) -> str:
        """Gives the real path, and copies each symbolic link on the way to it."""
        real, parts, links = "/", path.split("/"), 0
        while parts and links < MAX_LINKS:
            step = os.path.normpath(os.path.join(real, parts.pop(0)))
            if os.path.islink(step):
                target = os.readlink(step)
                self.add_link(step, target)
                real, parts, links = "/" if target[0] == "/" else real, target.split("/") + parts, links + 1
            else:
                real = step
        return real

    def bind(self, path: str) -> None:
        inside = self.root + path
        is_folder = os.path.isdir(path)
        if os.path.lexists(inside) and path not in self.folders:
            return
        self.add_folder(path if is_folder else os.path.dirname(path))
        if not is_folder:
            os.close(os.open(inside, os.O_CREAT))
        self.folders = {key: mode for key, mode in self.folders.items() if not is_within(key, path)}
        mount(path, inside, MS_BIND | MS_REC)
        mount("none", inside, MS_REMOUNT | MS_BIND | MS_RDONLY | os.statvfs(inside).f_flag & LOCKED_FLAGS)
        if is_folder:
            self.follow_links_in(path)

    def follow_links_in(self, folder: str) -> None:
        """Debian's libraries link to each other by way of /etc/alternatives."""
        with contextlib.suppress(PermissionError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_symlink() and os.readlink(entry.path).startswith("/"):
                    self.follow(entry.path)


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")
