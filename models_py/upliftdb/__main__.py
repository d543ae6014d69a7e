import sys

from upliftdb.cli import command

sys.exit(command())
