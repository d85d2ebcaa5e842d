#!python
"""The wheel's `ashtrace` command: becomes the program that lies inside the package."""

import os
import signal
import sys
from importlib.machinery import PathFinder

package = PathFinder.find_spec("ashtrace")
if package is None or package.origin is None:
    sys.exit("ashtrace: the package is missing; install it again")
# Python ignores these two, and the program would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.execv(os.path.join(os.path.dirname(package.origin), "bin", "ashtrace"), sys.argv)
