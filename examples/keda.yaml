# Scales the Deployment summarise-worker to what the queue "summarise" needs. See docs/scaling.md.
#
#   kubectl create secret generic spillway \
#     --from-literal=token="$(spillway token create --role viewer --name keda)"
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: spillway
spec:
  secretTargetRef:
    - parameter: token
      name: spillway
      key: token
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: summarise-worker
spec:
  scaleTargetRef:
    name: summarise-worker
  pollingInterval: 15
  minReplicaCount: 0
  # The most that you are willing to pay for.
  maxReplicaCount: 20
  # Spillway has already waited five minutes before it lowers its number.
  cooldownPeriod: 30
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 30
  triggers:
    - type: metrics-api
      metricType: AverageValue
      metadata:
        # Or ?class=batch, for workers that take every queue of a class.
        url: http://spillway.default.svc:3000/api/v1/scaling?queue=summarise
        valueLocation: desiredWorkers
        # How many tasks one pod runs at once: its concurrency.
        targetValue: "10"
        authMode: bearer
      authenticationRef:
        name: spillway
