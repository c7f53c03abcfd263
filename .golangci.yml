version: "2"
run:
  build-tags: [e2e, bench]
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, wastedassign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
