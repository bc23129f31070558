name: bazelw
description: Installs bazelw, and puts its drop-in bazel first on PATH for the steps that follow
inputs:
  python:
    description: The Python to install it with, 3.10 or newer
    default: python3
runs:
  using: composite
  steps:
    # Only bazel and bazelw go on PATH, so that the job's own python and pip stay as they are.
    - shell: bash
      env:
        BAZELW_PYTHON: ${{ inputs.python }}
      run: |
        folder="$RUNNER_TEMP/bazelw"
        "$BAZELW_PYTHON" -m venv "$folder/venv"
        "$folder/venv/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        "$folder/venv/bin/bazelw" shim "$folder/bin" >/dev/null
        ln -sf "$folder/venv/bin/bazelw" "$folder/bin/bazelw"
        echo "$folder/bin" >>"$GITHUB_PATH"
