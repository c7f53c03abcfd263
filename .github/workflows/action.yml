# Runs the action on saved state. actionlint checks action.yml through this use of it.
name: action
on: [pull_request]
permissions:
  contents: read
jobs:
  preflight:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: doctor
        uses: ./
        with:
          files: testdata/captures/upgrade-before
          to: v1.18.0
          fail-on: never
      - run: test "$CODE" = 0 && test -s "$REPORT"
        env:
          CODE: ${{ steps.doctor.outputs.exit-code }}
          REPORT: ${{ steps.doctor.outputs.report }}
