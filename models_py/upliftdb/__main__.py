import sys

from upliftdb.cli import main

sys.exit(main())
