name: vowlc lint
description: Find mistakes in data contracts and audits, and annotate the lines.
branding: {icon: check-square, color: green}
inputs:
  paths:
    description: The files and folders to lint, one a line.
    default: .
  args:
    description: More options for `vowlc lint`, such as `--strict --dialect snowflake`.
    default: ""
  sarif-file:
    description: Write SARIF to this file, for code scanning, in place of annotations.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with: {python-version: "3.15", update-environment: false}
    - name: Install vowlc
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/vowlc"
        bin=$(ls -d "$RUNNER_TEMP"/vowlc/[bS]*)  # `Scripts` on Windows.
        "$bin/python" -m pip install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        echo "VOWLC=$bin/vowlc" >> "$GITHUB_ENV"
    - name: Lint
      shell: bash
      # Through the environment, so that the shell never reads an input as code.
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$PATHS"
        set -f
        if [ -n "$SARIF_FILE" ]; then
          "$VOWLC" lint $ARGS --format sarif -- "${paths[@]}" > "$SARIF_FILE"
        else
          "$VOWLC" lint $ARGS --format github -- "${paths[@]}"
        fi
