# Fails a pull request whose manifests would replace nodes by accident.
name: capz-doctor
on:
  pull_request:
    paths: ["manifests/**", waivers.yaml]
permissions:
  contents: read
  id-token: write
jobs:
  preflight:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.CAPZ_DOCTOR_REPOSITORY }} # OWNER/NAME of your copy
          ref: ${{ vars.CAPZ_DOCTOR_REF }}
          path: .capz-doctor
      - uses: azure/login@v2
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ vars.AZURE_SUBSCRIPTION_ID }}
      - run: umask 077 && printenv CONTENT >"$RUNNER_TEMP/kubeconfig"
        env:
          CONTENT: ${{ secrets.MANAGEMENT_KUBECONFIG }}
      - id: doctor
        uses: ./.capz-doctor
        with:
          manifests: manifests
          only-changed: "true" # another cluster's incident does not fail this pull request
          prune: "false" # named or all, if Flux or Argo CD deletes what the manifests lack
          waivers: waivers.yaml
          fail-scope: plan
        env:
          KUBECONFIG: ${{ runner.temp }}/kubeconfig
      - if: always() && steps.doctor.outputs.report != ''
        uses: actions/upload-artifact@v4
        with:
          name: capz-doctor-report
          path: ${{ steps.doctor.outputs.report }}
