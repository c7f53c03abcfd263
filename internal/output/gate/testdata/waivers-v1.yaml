# Version 1 of the format. Users have such files, so never edit this one.
apiVersion: capz-doctor/v1
kind: Waivers
waivers:
  - {code: upgrade-rolls-nodes, namespace: default, cluster: "*", pool: "batch-*", reason: planned roll, expires: 2027-03-01}
  - code: os-changes
    reason: tested on the new OS
