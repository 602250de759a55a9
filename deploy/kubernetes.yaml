# Skillyard as a sidecar, for Kubernetes 1.29 or newer. It is ready before the application starts
# and stops after it. The two share a socket, and nothing listens outside the pod.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: line
spec:
  serviceName: line
  selector:
    matchLabels: {app: line}
  template:
    metadata:
      labels: {app: line}
    spec:
      terminationGracePeriodSeconds: 60
      securityContext: {runAsUser: 10001, runAsNonRoot: true, fsGroup: 10001}
      initContainers:
        - name: skillyard
          image: skillyard # Built from deploy/Dockerfile, with your pack added at /pack.
          restartPolicy: Always
          env:
            - {name: SKILLYARD_SKILLS, value: /pack}
            - {name: SKILLYARD_SOCKET, value: /run/skillyard/api.sock}
          resources:
            requests: {cpu: "2", memory: 2Gi}
          startupProbe:
            exec: {command: [skillyard, health]}
            periodSeconds: 5
            timeoutSeconds: 10
            failureThreshold: 60
          readinessProbe:
            exec: {command: [skillyard, health]}
            periodSeconds: 30
            timeoutSeconds: 10
          livenessProbe:
            exec: {command: [skillyard, health, --live]}
            periodSeconds: 60
            timeoutSeconds: 10
          volumeMounts:
            - {name: socket, mountPath: /run/skillyard}
            - {name: data, mountPath: /data}
      containers:
        - name: application
          image: your-application # It calls unix:/run/skillyard/api.sock.
          volumeMounts:
            - {name: socket, mountPath: /run/skillyard}
      volumes:
        - {name: socket, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
