import sys

from tirt.cli.main import main

sys.exit(main())
