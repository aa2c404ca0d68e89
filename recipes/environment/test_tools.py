"""Install what the tests need to run the other processor family's code, and to open reports."""

import platform

import apt_packages

if __name__ == "__main__":
    machine, debian = (
        ("x86_64", "amd64") if platform.machine() == "aarch64" else ("aarch64", "arm64")
    )
    compiler = [f"gcc-{machine.replace('_', '-')}-linux-gnu", f"libc6-dev-{debian}-cross"]
    apt_packages.install_programs(
        {
            f"{machine}-linux-gnu-gcc": compiler,
            "qemu-x86_64": ["qemu-user"],
            "chromium": ["chromium"],
        }
    )
