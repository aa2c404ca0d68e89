"""Install programs that only tests need: a browser and the other processor family's tools.

With the argument "slurm", install what the cluster tests need instead.
"""

import platform
import sys

import apt_packages

if __name__ == "__main__":
    machine, debian = (
        ("x86_64", "amd64") if platform.machine() == "aarch64" else ("aarch64", "arm64")
    )
    compiler = [f"gcc-{machine.replace('_', '-')}-linux-gnu", f"libc6-dev-{debian}-cross"]
    usual = {
        f"{machine}-linux-gnu-gcc": compiler,
        "qemu-x86_64": ["qemu-user"],
        "chromium": ["chromium"],
    }
    slurm = {f"/usr/sbin/{name}": [name, "slurm-client"] for name in ("slurmctld", "slurmd")}
    slurm |= {"/sbin/ip": ["iproute2"], "unshare": ["util-linux"], "mount": ["mount"]}
    apt_packages.install_programs(slurm if sys.argv[1:] == ["slurm"] else usual)
