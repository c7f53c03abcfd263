# Compares a pull request's manifests with the base branch's. It needs no cluster and no secret.
name: capz-doctor
on:
  pull_request:
    paths: ["manifests/**", waivers.yaml]
permissions:
  contents: read
jobs:
  preflight:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.base_ref }}
          path: base
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.CAPZ_DOCTOR_REPOSITORY }} # OWNER/NAME of your copy
          ref: ${{ vars.CAPZ_DOCTOR_REF }}
          path: .capz-doctor
      - uses: ./.capz-doctor
        with:
          files: base/manifests
          manifests: manifests
          from: v1.26.0 # the CAPZ release that you run
          prune: all # as under Flux or Argo CD: what the pull request drops is deleted
          only-changed: "true"
          waivers: waivers.yaml
          fail-scope: plan
