"""The private environment's `qiime` command, which works without activating the environment."""

import os
import sys
import warnings

if __name__ == "__main__":
    # Parsl looks for its worker scripts on PATH.
    os.environ["PATH"] = os.pathsep.join([f"{sys.prefix}/bin", os.environ["PATH"]])
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")

    import q2cli.util

    # q2cli would share its cache of commands with every other environment of this user.
    q2cli.util.get_app_dir = lambda: f"{sys.prefix}/var/q2cli"

    from q2cli.__main__ import qiime

    sys.exit(qiime())
