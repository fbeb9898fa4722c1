name: Prompt cache report
description: Runs `codemod validate`, and keeps its report in one comment on the pull request.
branding:
  icon: bar-chart-2
  color: green

inputs:
  arguments:
    description: For `codemod validate`. Quotes group words; nothing is expanded.
    default: ""
  working-directory:
    description: Where to run it.
    default: .
  comment:
    description: "`false` writes the report to the job summary alone."
    default: "true"
  token:
    description: A token that may write to pull requests.
    default: ${{ github.token }}
  comment-author:
    description: The login that the token comments as. Only its comment is ever edited.
    default: github-actions[bot]

outputs:
  report:
    description: The path of the Markdown report. Empty if none was made.
    value: ${{ steps.validate.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    # With -I, Python imports nothing from the checkout.
    - name: Install codemod
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/codemod"
        "$RUNNER_TEMP/codemod/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - id: validate
      name: Validate and comment
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CODEMOD_ARGUMENTS: ${{ inputs.arguments }}
        CODEMOD_COMMENT: ${{ inputs.comment }}
        CODEMOD_TOKEN: ${{ inputs.token }}
        CODEMOD_AUTHOR: ${{ inputs.comment-author }}
        CODEMOD_PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        "$RUNNER_TEMP/codemod/bin/python" -I "$GITHUB_ACTION_PATH/action/run.py"
