"""A Bazel registry in a folder."""

import json
from pathlib import Path

from dev.lab.files import write_files


class Registry:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.flag = f"--registry=file://{self.folder}"
        write_files(self.folder, {"bazel_registry.json": "{}\n"})

    def versions(self, name):
        return json.loads((self.folder / "modules" / name / "metadata.json").read_text())["versions"]

    def source(self, name, version):
        return self.folder / "sources" / name / version

    def publish(self, name, version, files=None, *, compatibility_level=0, yanked=None):
        """Adds one version. The module() call is put before files["MODULE.bazel"]; `yanked` is the reason."""
        files = {"BUILD": "", **(files or {})}
        level = f", compatibility_level = {compatibility_level}" if compatibility_level else ""
        module = f'module(name = "{name}", version = "{version}"{level})\n' + files.get("MODULE.bazel", "")
        source = self.source(name, version)
        write_files(source, files | {"MODULE.bazel": module})

        entry = self.folder / "modules" / name
        metadata = {"versions": [], "yanked_versions": {}}
        if (entry / "metadata.json").exists():
            metadata = json.loads((entry / "metadata.json").read_text())
        if version not in metadata["versions"]:
            metadata["versions"].append(version)
        if yanked:
            metadata["yanked_versions"][version] = yanked
        write_files(
            entry,
            {
                "metadata.json": json.dumps(metadata),
                f"{version}/MODULE.bazel": module,
                f"{version}/source.json": json.dumps({"type": "local_path", "path": str(source)}),
            },
        )
