# Run this through `make dist`, which sets the variables that it reads.
version: 2
project_name: capz-doctor

snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'

# GoReleaser takes no variable in a list of targets, so each target is a build that TARGETS can skip.
builds:
  - &build
    id: linux-amd64
    targets: [linux_amd64]
    skip: '{{ not (contains .Env.TARGETS "linux/amd64") }}'
    main: ./cmd/capz-doctor
    env: [CGO_ENABLED=0]
    flags: [-trimpath, '-buildvcs={{ .Env.BUILDVCS }}']
    ldflags: ['-s -w -X github.com/capz-doctor/capz-doctor/internal/cli.buildVersion=v{{ .Version }}']
    mod_timestamp: "946684800" # 2000-01-01, as for the documents below
  - <<: *build
    id: linux-arm64
    targets: [linux_arm64]
    skip: '{{ not (contains .Env.TARGETS "linux/arm64") }}'
  - <<: *build
    id: darwin-amd64
    targets: [darwin_amd64]
    skip: '{{ not (contains .Env.TARGETS "darwin/amd64") }}'
  - <<: *build
    id: darwin-arm64
    targets: [darwin_arm64]
    skip: '{{ not (contains .Env.TARGETS "darwin/arm64") }}'
  - <<: *build
    id: windows-amd64
    targets: [windows_amd64]
    skip: '{{ not (contains .Env.TARGETS "windows/amd64") }}'
  - <<: *build
    id: windows-arm64
    targets: [windows_arm64]
    skip: '{{ not (contains .Env.TARGETS "windows/arm64") }}'

# Times, owners and modes are fixed, so that the same source gives the same checksums.
archives:
  - name_template: '{{ .ProjectName }}_v{{ .Version }}_{{ .Os }}_{{ .Arch }}'
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: {owner: root, group: root, mode: 0755}
    files:
      - src: LICENSE
        info: &document {mtime: '2000-01-01T00:00:00Z', owner: root, group: root, mode: 0644}
      - src: README.md
        info: *document

checksum:
  name_template: checksums.txt

krews:
  - url_template: '{{ trimsuffix .Env.BASE_URL "/" }}/{{ .ArtifactName }}'
    homepage: https://github.com/capz-doctor/capz-doctor
    short_description: Inspect CAPZ clusters and plan their upgrades
    description: |
      Puts a Cluster API Provider Azure management cluster and its VMs side by
      side, names what is stuck, and predicts which nodes an upgrade replaces.
      It only reads: remedies are printed, never run.
    skip_upload: true
