# Two servers on one PostgreSQL. The Secret `signalbox` must hold DATABASE_URL, SIGNALBOX_ADMIN_TOKEN and
# SIGNALBOX_PUBLIC_URL, and may hold any other setting.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: signalbox
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: signalbox }
  template:
    metadata:
      labels: { app.kubernetes.io/name: signalbox }
    spec:
      automountServiceAccountToken: false
      # Or the Service below would add SIGNALBOX_ variables of its own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: signalbox
          # Built from deploy/Dockerfile. Put your registry before the name.
          image: signalbox:0.1.0
          envFrom:
            - secretRef: { name: signalbox }
          # Named so that a pod fails without them, and never starts on a database or a token of its own.
          env:
            - name: DATABASE_URL
              valueFrom: { secretKeyRef: { name: signalbox, key: DATABASE_URL } }
            - name: SIGNALBOX_ADMIN_TOKEN
              valueFrom: { secretKeyRef: { name: signalbox, key: SIGNALBOX_ADMIN_TOKEN } }
          ports:
            - { name: http, containerPort: 4700 }
          # The port opens only after the migrations.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          # Not /readyz: when the database is down, the servers should stay in the Service and say so.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          # Backups and uploads pass through these. Nothing in them needs to last.
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: signalbox
spec:
  selector: { app.kubernetes.io/name: signalbox }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: signalbox
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: signalbox }
