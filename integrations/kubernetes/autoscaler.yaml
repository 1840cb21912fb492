apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tpu-partitioner
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: tpu-partitioner}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    # A busy worker uses one CPU, so this is about the share of workers that have a job.
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
