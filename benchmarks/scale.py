"""Times every GET page and list, searches and draws, with a tenth of the data and then with all of it.

python -m benchmarks.scale [--conversations 100000] [--all]
"""

import argparse
import subprocess
import sys

from benchmarks.scratch import database_name, scratch

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--conversations", type=int, default=100_000, help="each has 10 messages; a run for every 100")
    parser.add_argument("--all", action="store_true", help="list every request, and not only the slowest")
    arguments = parser.parse_args()
    print(f"Scale on {database_name()}", flush=True)
    with scratch() as place:
        place["env"]["DJANGO_SETTINGS_MODULE"] = "raiz.settings"
        code = f"import django; django.setup(); from benchmarks.timing import main; main(**{vars(arguments)})"
        sys.exit(subprocess.call([sys.executable, "-c", code], **place))
