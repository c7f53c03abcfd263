apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachine
metadata:
  name: win-abcde
  labels: {cluster.x-k8s.io/cluster-name: prod}
status:
  vmState: Failed
  conditions:
  - {type: VMRunning, status: "True"}
  - type: BootstrapSucceeded
    status: "False"
    reason: Failed
    message: |
      vmextensions failed to create or update. err: extension state failed: GET https://management.azure.com/x
      RESPONSE 200: 200 OK
      ERROR CODE: ResourceOperationFailure
      {
        "status": "Failed",
        "error": {"code": "ResourceOperationFailure", "message": "It ended as Failed.",
          "details": [{"code": "OSProvisioningClientError", "message": "The guest did not finish in time."}]}
      }
