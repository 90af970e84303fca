import sys

from memfoam.cli import main

sys.exit(main())
