apiVersion: apps/v1
kind: Deployment
metadata:
  name: elomill-worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: elomill-worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: elomill-worker
    spec:
      # Workers run the code of the tests, which has no business with the cluster.
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pod's first process then reaps those that builds and engines leave behind.
      shareProcessNamespace: true
      # Long enough to finish a pair at 60+0.6. Pairs that are cut short are played elsewhere.
      terminationGracePeriodSeconds: 600
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: elomill-worker
          env:
            - name: ELOMILL_SERVER
              value: http://elomill:8080
            - name: ELOMILL_TOKEN
              valueFrom:
                secretKeyRef:
                  name: elomill-worker
                  key: token
            - name: ELOMILL_LOG_FORMAT
              value: json
          # The worker lends what its limits allow. With requests equal to them, nodes under the
          # static CPU policy give it cores of its own, which keeps clocks fair.
          resources:
            requests: &size
              cpu: "4"
              memory: 4Gi
            limits: *size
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
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
