apiVersion: v1
kind: Service
metadata:
  name: elomill
spec:
  selector:
    app.kubernetes.io/name: elomill-coordinator
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: elomill-coordinator
spec:
  # A data folder has one coordinator. Workers play on while it is replaced.
  replicas: 1
  serviceName: elomill
  selector:
    matchLabels:
      app.kubernetes.io/name: elomill-coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: elomill-coordinator
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: coordinator
          image: elomill-coordinator
          env:
            - name: ELOMILL_LOG_FORMAT
              value: json
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            grpc:
              port: 8080
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc:
              port: 8080
            timeoutSeconds: 10
          livenessProbe:
            grpc:
              port: 8080
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /var/lib/elomill
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    # SQLite needs a block device, not a network file system.
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 50Gi
