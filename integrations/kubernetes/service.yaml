apiVersion: v1
kind: Service
metadata:
  name: tpu-partitioner
spec:
  selector:
    app.kubernetes.io/name: tpu-partitioner
  ports:
    - name: http
      port: 8000
      targetPort: http
