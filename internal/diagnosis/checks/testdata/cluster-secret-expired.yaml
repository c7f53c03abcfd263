apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: {name: prod}
status:
  conditions:
  - type: NetworkInfrastructureReady
    status: "False"
    reason: Failed
    message: 'failed to reconcile cluster services: adal: Refresh request failed. Status Code = ''401''.
      Response body: {"error":"invalid_client","error_description":"AADSTS7000222: The secret has expired.\r\nTrace ID: 1"}'
