apiVersion: apps/v1
kind: Deployment
metadata:
  name: tpu-partitioner
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: tpu-partitioner
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tpu-partitioner
    spec:
      # Or Kubernetes would set TPU_PARTITIONER_PORT to the URL of the Service.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # More than the drain's delay and its 150 s together.
      terminationGracePeriodSeconds: 170
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: service
          image: tpu-partitioner
          ports:
            - name: http
              containerPort: 8000
          env:
            - name: TPU_PARTITIONER_TOKEN
              valueFrom:
                secretKeyRef: {name: tpu-partitioner, key: token}
            - name: TPU_PARTITIONER_CACHE_URL
              valueFrom:
                secretKeyRef: {name: tpu-partitioner, key: cache-url, optional: true}
            # New requests arrive until every node has heard that the pod is leaving.
            - name: TPU_PARTITIONER_DRAIN_DELAY_SECONDS
              value: "10"
          resources:
            # The CPU limit sizes the pool: two workers of 4 GiB, and 2.75 GiB for the server.
            requests: {cpu: "2", memory: 11Gi}
            limits: {cpu: "2", memory: 11Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
