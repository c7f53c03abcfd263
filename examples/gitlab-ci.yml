# Gates a provider upgrade. Set these CI/CD variables:
#   CAPZ_DOCTOR_REPOSITORY  the git URL of your copy of capz-doctor
#   KUBECONFIG              of type File, for the management cluster
#   AZURE_TENANT_ID, AZURE_CLIENT_ID, AZURE_CLIENT_SECRET
capz-preflight:
  image: golang:1.26
  variables:
    CAPZ_TARGET: v1.18.0
  before_script:
    - source=$(mktemp -d)
    - git clone --depth 1 "$CAPZ_DOCTOR_REPOSITORY" "$source"
    - go install -C "$source" ./cmd/capz-doctor
  script:
    - capz-doctor preflight --to "$CAPZ_TARGET" --waivers waivers.yaml --report junit=capz.xml --report markdown=runbook.md
  artifacts:
    when: always
    paths: [runbook.md]
    reports:
      junit: capz.xml
