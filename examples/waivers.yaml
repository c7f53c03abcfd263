apiVersion: capz-doctor/v1
kind: Waivers
waivers:
  - code: upgrade-rolls-nodes
    namespace: default
    cluster: prod
    pool: "pool-1*"
    reason: these pools are to move to the gallery images
    expires: 2027-03-01
  - code: change-rolls-nodes
    namespace: default
    group: "*-md-*"
    maxNodes: 10
    reason: a small roll of the workers needs no second review
