"""Prints bazelw/knowledge/modules.txt from a checkout of the Bazel Central Registry.

python -m dev.module_table REGISTRY > modules.txt
"""

import json
import sys
from collections import Counter
from pathlib import Path

from bazelw.project import module_file

# A name that few modules use is no convention, unless it is WORKSPACE's: a reversed domain.
FEWEST_USERS = 3
REVERSED_DOMAINS = ("com_", "org_", "io_", "build_", "dev_")


def main():
    origins, users = {}, Counter()
    for path in sorted(Path(sys.argv[1]).glob("modules/*/metadata.json")):
        name, metadata = path.parent.name, json.loads(path.read_text())
        if not metadata.get("versions"):
            continue
        origins[name] = next(
            (each.lower() for each in metadata.get("repository", []) if each.startswith("github:")), "-"
        )
        files = list(filter(None, (module_file.read(str(each)) for each in path.parent.glob("*/MODULE.bazel"))))
        users.update({(file.repo_name, name) for file in files})
        users.update({(each.repo_name, each.name) for file in files for each in file.dependencies})
    modules = {}
    for (alias, name), count in users.most_common():
        if alias and alias not in origins and (count >= FEWEST_USERS or alias.startswith(REVERSED_DOMAINS)):
            modules.setdefault(alias, name)
    print("# Made by dev/module_table.py: module, where its sources are, and what else its repository is called")
    for name, origin in origins.items():
        print(name, origin, *sorted(alias for alias, module in modules.items() if module == name))


if __name__ == "__main__":
    main()
