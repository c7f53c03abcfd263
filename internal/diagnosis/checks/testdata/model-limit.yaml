apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePool
metadata: {name: mp}
status:
  ready: true
  provisioningState: Succeeded
  conditions:
  - type: BootstrapSucceeded
    status: "False"
    reason: Failed
    message: |
      scalesets failed to create or update. err: PUT https://management.azure.com/x
      RESPONSE 409: 409 Conflict
      ERROR CODE: OperationNotAllowed
      {"error": {"code": "OperationNotAllowed", "message": "Scale set 'mp' is at its limit of 10 models that
