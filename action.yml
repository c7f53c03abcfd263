name: capz-doctor preflight
description: Check a CAPZ fleet, and predict which nodes an upgrade or a change replaces. It only reads.
inputs:
  to:
    description: The CAPZ release to upgrade to, or none. An empty value is an error, so that an unset variable cannot switch the plan off.
    default: none
  manifests:
    description: Proposed manifests to lay over the observed state (--with), one path a line.
  prune:
    description: named if the manifests are the whole of each cluster that they name, all if they are the whole scope. What they lack is then deleted. The default, false, deletes nothing.
    default: "false"
  only-changed:
    description: true checks only the clusters that the manifests change.
    default: "false"
  from:
    description: The installed CAPZ release, where the state does not name it, as with a base branch's manifests.
  files:
    description: Saved state to read in place of the live cluster (-f), one path a line.
  context:
    description: The management cluster's kubeconfig context.
  waivers:
    description: Waiver files, one path a line.
  fail-on:
    description: The lowest severity that fails the step, one of never, error, warning and info.
    default: error
  fail-scope:
    description: all, or plan to fail only on what the upgrade or the change causes. plan needs to or manifests.
    default: all
  require-azure:
    description: true counts a pool without Azure data as a gap.
    default: "false"
  allow-incomplete:
    description: The gaps that do not fail the step, one of reads, verdicts and reads,verdicts.
  wait:
    description: How long to read again until the run would pass, such as 30m. It needs the live cluster.
  args:
    description: More arguments for preflight, one a line, such as --namespace=prod. No shell reads them.
  binary:
    description: A capz-doctor binary to run. Without it, the action sets up Go and builds one from its own checkout.
outputs:
  exit-code:
    description: 0 passed, 1 could not run, 2 a finding fails the run, 3 incomplete.
    value: ${{ steps.preflight.outputs.exit-code }}
  report:
    description: The path of the JSON report. It is empty if none was written.
    value: ${{ steps.preflight.outputs.report }}
runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - id: preflight
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/preflight.sh"
      # Inputs reach the script as variables only, so that none is ever read as code.
      env:
        INPUT_TO: ${{ inputs.to }}
        INPUT_MANIFESTS: ${{ inputs.manifests }}
        INPUT_PRUNE: ${{ inputs.prune }}
        INPUT_ONLY_CHANGED: ${{ inputs.only-changed }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_CONTEXT: ${{ inputs.context }}
        INPUT_WAIVERS: ${{ inputs.waivers }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_SCOPE: ${{ inputs.fail-scope }}
        INPUT_REQUIRE_AZURE: ${{ inputs.require-azure }}
        INPUT_ALLOW_INCOMPLETE: ${{ inputs.allow-incomplete }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BINARY: ${{ inputs.binary }}
