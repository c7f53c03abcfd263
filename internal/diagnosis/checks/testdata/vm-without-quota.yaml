apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachine
metadata: {name: md-0-abcde}
spec: {vmSize: Standard_NC6s_v3}
status:
  conditions:
  - {type: Ready, status: "False", reason: Failed, message: 0 of 2 completed}
  - type: VMRunning
    status: "False"
    reason: Failed
    message: 'virtualmachine failed to create or update. err: failed to create resource rg/md-0-abcde
      (service: virtualmachine): compute.VirtualMachinesClient#CreateOrUpdate: Failure sending request:
      StatusCode=0 -- Original Error: autorest/azure: Service returned an error. Status=<nil>
      Code="OperationNotAllowed" Message="This would exceed the approved Total Regional Cores quota."'
