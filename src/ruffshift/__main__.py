import sys

if not sys.flags.safe_path:
    del sys.path[0]  # `python -m` puts the user's directory there

from ruffshift.main import main

main()
