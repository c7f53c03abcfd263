# Gates a provider upgrade. It needs the variable CAPZ_DOCTOR_REPOSITORY (the git
# URL of your copy of capz-doctor), the secure file management.kubeconfig, and
# the service connection capz-doctor-reader.
pool:
  vmImage: ubuntu-latest
variables:
  CAPZ_TARGET: v1.18.0
steps:
  - task: GoTool@0
    inputs:
      version: "1.26.0"
  - bash: |
      set -e
      source=$(mktemp -d)
      git clone --depth 1 "$CAPZ_DOCTOR_REPOSITORY" "$source"
      GOBIN="$AGENT_TEMPDIRECTORY/bin" go install -C "$source" ./cmd/capz-doctor
      echo "##vso[task.prependpath]$AGENT_TEMPDIRECTORY/bin"
    displayName: Install capz-doctor
  - task: DownloadSecureFile@1
    name: kubeconfig
    inputs:
      secureFile: management.kubeconfig
  - task: AzureCLI@2
    inputs:
      azureSubscription: capz-doctor-reader
      scriptType: bash
      scriptLocation: inlineScript
      inlineScript: capz-doctor preflight --to "$CAPZ_TARGET" --waivers waivers.yaml --report junit=capz.xml
    env:
      KUBECONFIG: $(kubeconfig.secureFilePath)
  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFiles: capz.xml
