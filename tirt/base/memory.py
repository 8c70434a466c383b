"""How much memory this process can still get."""

import contextlib
import sys
from pathlib import Path

# For cgroups v2 and v1 (containers, batch jobs): the root, and the names of the limit, the usage and its file cache.
CONTROL_GROUPS = {
    "": ("/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"),
    "memory": ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def free_on_host() -> int:
    """The main memory still available, in bytes. Past it, the system tends to kill the process rather than refuse."""
    import psutil

    free = [psutil.virtual_memory().available + psutil.swap_memory().free]
    if sys.platform == "linux":
        process = psutil.Process()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(limit - process.memory_info().vms)
        with contextlib.suppress(OSError):
            free += _free_in_control_groups(Path("/proc/self/cgroup").read_text())
    return max(int(min(free)), 0)


def _free_in_control_groups(memberships: str) -> list[int]:
    free = []
    for _, controller, group in (line.split(":", 2) for line in memberships.splitlines()):
        if controller in CONTROL_GROUPS:
            root, limit, used, cached = CONTROL_GROUPS[controller]
            for folder in (Path(root, each.relative_to("/")) for each in (Path(group), *Path(group).parents)):
                with contextlib.suppress(OSError, ValueError, KeyError):  # it has no limit
                    facts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    room = int((folder / limit).read_text()) - int((folder / used).read_text())
                    free.append(room + int(facts[cached]))
    return free
